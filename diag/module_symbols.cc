#include "diag/module_symbols.h"

#include <dwarf.h>

#include <utility>

#include "base/text.h"
#include "diag/debug_file.h"
#include "diag/dwarf_entry.h"

namespace limpid {
namespace {

using dwarf::NumberOf;
using dwarf::TextOf;

constexpr Dwfl_Callbacks kCallbacks{nullptr, OpenDebugFile, nullptr, nullptr};

std::string WholePath(const char* file, Dwarf_Die unit) {
  if (file == nullptr) return "";
  const char* directory = TextOf(unit, DW_AT_comp_dir);
  return file[0] == '/' || directory == nullptr ? file : Cat(directory, "/", file);
}

void FindLine(Dwarf_Die unit, Dwarf_Addr address, SourceLocation& location) {
  Dwarf_Line* line = LIMPID_DW(dwarf_getsrc_die)(&unit, address);
  if (LIMPID_DW(dwarf_lineno)(line, &location.line) == 0)
    location.file = WholePath(LIMPID_DW(dwarf_linesrc)(line, nullptr, nullptr), unit);
}

void FindCall(Dwarf_Die unit, Dwarf_Die inlined, SourceLocation& location) {
  Dwarf_Files* files = nullptr;
  LIMPID_DW(dwarf_getsrcfiles)(&unit, &files, nullptr);
  location.line = static_cast<int>(NumberOf(inlined, DW_AT_call_line));
  location.file = WholePath(
      LIMPID_DW(dwarf_filesrc)(files, NumberOf(inlined, DW_AT_call_file), nullptr, nullptr), unit);
}

// C++ has its namespaces and classes only in the mangled name.
const char* NameOf(Dwarf_Die function) {
  const char* linked = TextOf(function, DW_AT_linkage_name);
  return linked != nullptr && std::string_view(linked) != "MAIN__" ? linked
                                                                   : TextOf(function, DW_AT_name);
}

}  // namespace

ModuleSymbols::ModuleSymbols(const std::string& path) {
  if (Libdw().is_loaded()) session_ = LIMPID_DW(dwfl_begin)(&kCallbacks);
  if (session_ == nullptr) return;
  module_ = LIMPID_DW(dwfl_report_elf)(session_, "", path.c_str(), -1, 0, true);
  LIMPID_DW(dwfl_report_end)(session_, nullptr, nullptr);
  if (module_ == nullptr) return;
  AddUnits();
  const char* debug_file = nullptr;
  LIMPID_DW(dwfl_module_info)
  (module_, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, &debug_file);
  has_debug_file_ = debug_file != nullptr && debug_file != path;
}

ModuleSymbols::~ModuleSymbols() {
  if (session_ != nullptr) LIMPID_DW(dwfl_end)(session_);
}

// By their own ranges, as clang emits no index of their addresses.
void ModuleSymbols::AddUnits() {
  for (Dwarf_Die* unit = nullptr;
       (unit = LIMPID_DW(dwfl_module_nextcu)(module_, unit, &bias_)) != nullptr;)
    AddScope(*unit, kNone);
}

int ModuleSymbols::ScopeAt(Dwarf_Addr address) const {
  return std::prev(innermost_.upper_bound(address))->second;
}

int ModuleSymbols::AddScope(Dwarf_Die& die, int outer) {
  const auto scope = static_cast<int>(scopes_.size());
  scopes_.push_back({die, outer});
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0; (next = LIMPID_DW(dwarf_ranges)(&die, next, &base, &start, &end)) > 0;) {
    if (start <= 1 || start >= end) continue;  // The linker has dropped that code.
    const int following = ScopeAt(end);
    innermost_.erase(innermost_.lower_bound(start), innermost_.lower_bound(end));
    innermost_[start] = scope;
    innermost_[end] = following;
  }
  return scope;
}

void ModuleSymbols::AddScopesWithin(Dwarf_Die parent, int outer) {
  dwarf::ForEachChild(parent, [&](Dwarf_Die die) {
    const int tag = dwarf::TagOf(die);
    if (tag == DW_TAG_subprogram && dwarf::Has(die, DW_AT_declaration)) return;
    const bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    AddScopesWithin(die, is_code ? AddScope(die, outer) : outer);
  });
}

std::string ModuleSymbols::SymbolAt(uint64_t offset) const {
  GElf_Off distance = 0;
  GElf_Sym symbol{};
  const char* name = module_ == nullptr
                         ? nullptr
                         : LIMPID_DW(dwfl_module_addrinfo)(module_, offset, &distance, &symbol,
                                                           nullptr, nullptr, nullptr);
  if (name == nullptr || distance >= symbol.st_size) return "?";
  const std::string_view versioned = name;
  return std::string(versioned.substr(0, versioned.find('@')));
}

std::vector<SourceLocation> ModuleSymbols::Resolve(const CodeAddress& code) {
  const Dwarf_Addr address = code.offset - bias_;
  SourceLocation location{"", "", 0, code, false, has_debug_file_};
  int unit = ScopeAt(address);
  while (unit != kNone && scopes_[unit].outer != kNone) unit = scopes_[unit].outer;
  if (unit != kNone) FindLine(scopes_[unit].die, address, location);
  if (unit != kNone && !std::exchange(scopes_[unit].is_indexed, true)) {
    Dwarf_Die split{};  // With -gsplit-dwarf, the functions are in a file of their own.
    LIMPID_DW(dwarf_cu_info)
    (scopes_[unit].die.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
    AddScopesWithin(split.addr != nullptr ? split : scopes_[unit].die, unit);
  }
  std::vector<SourceLocation> frames;
  for (int scope = ScopeAt(address);; scope = scopes_[scope].outer) {
    const char* name = scope == unit ? nullptr : NameOf(scopes_[scope].die);
    const bool is_inlined =
        scope != unit && LIMPID_DW(dwarf_tag)(&scopes_[scope].die) == DW_TAG_inlined_subroutine;
    const std::string symbol = name != nullptr ? name : is_inlined ? "?" : SymbolAt(code.offset);
    location.function = ReadableName(symbol, location.file);
    location.function_line =
        name == nullptr ? 0 : static_cast<int>(NumberOf(scopes_[scope].die, DW_AT_decl_line));
    frames.push_back(location);
    if (!is_inlined) return frames;
    FindCall(scopes_[unit].die, scopes_[scope].die, location);
  }
}

}  // namespace limpid

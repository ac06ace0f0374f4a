#include "diag/symbolizer.h"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <cstdlib>

#include "base/text.h"

namespace limpid {
namespace {

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string Demangle(const char* name) {
  char* readable = abi::__cxa_demangle(name, nullptr, nullptr, nullptr);
  // A C function's name can look like the code of a type.
  std::string result = readable != nullptr && name[0] == '_' ? readable : name;
  std::free(readable);
  return result;
}

// Looks only inside each module: libdw's own search could ask a server for debug files.
int NoSeparateDebugFile(Dwfl_Module* /*module*/, void** /*state*/, const char* /*name*/,
                        Dwarf_Addr /*base*/, const char* /*file*/, const char* /*link*/,
                        GElf_Word /*checksum*/, char** /*found*/) {
  return -1;
}

constexpr Dwfl_Callbacks kCallbacks{nullptr, NoSeparateDebugFile, nullptr, nullptr};

// Searches the compilation units, as clang emits no index of their addresses.
void FindLine(const SharedLibrary& dw, Dwfl_Module* module, SourceLocation& location) {
  auto* next_unit = LIMPID_FIND(dw, dwfl_module_nextcu);
  auto* contains = LIMPID_FIND(dw, dwarf_haspc);
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = next_unit(module, unit, &bias)) != nullptr;) {
    if (contains(unit, location.code.offset - bias) != 1) continue;
    Dwarf_Line* line = LIMPID_FIND(dw, dwarf_getsrc_die)(unit, location.code.offset - bias);
    const char* file = LIMPID_FIND(dw, dwarf_linesrc)(line, nullptr, nullptr);
    if (file == nullptr || LIMPID_FIND(dw, dwarf_lineno)(line, &location.line) != 0) continue;
    Dwarf_Attribute attribute;
    const char* directory = LIMPID_FIND(
        dw, dwarf_formstring)(LIMPID_FIND(dw, dwarf_attr)(unit, DW_AT_comp_dir, &attribute));
    location.file = file[0] == '/' || directory == nullptr ? file : Cat(directory, "/", file);
    return;
  }
}

}  // namespace

std::string SourceLocation::Brief() const {
  if (!file.empty()) return Cat(BaseName(file), ":", line);
  return code.module.empty()
             ? "an unknown place"
             : Cat(BaseName(code.module), is_absolute ? " at " : "+", Hex(code.offset));
}

bool SourceLocation::IsSameAs(const SourceLocation& other) const {
  if (!file.empty() || is_absolute == other.is_absolute) return Brief() == other.Brief();
  constexpr uint64_t kLoadAlignment = 4096;
  return BaseName(code.module) == BaseName(other.code.module) &&
         (code.offset - other.code.offset) % kLoadAlignment == 0;
}

Symbolizer::Symbolizer() : dw_("libdw.so.1") {}

Symbolizer::~Symbolizer() {
  for (const auto& [module, session] : sessions_) {
    if (session != nullptr) LIMPID_FIND(dw_, dwfl_end)(session);
  }
}

Dwfl* Symbolizer::SessionFor(const std::string& module) {
  const auto [entry, is_new] = sessions_.try_emplace(module);
  if (!is_new || !dw_.is_loaded()) return entry->second;
  entry->second = LIMPID_FIND(dw_, dwfl_begin)(&kCallbacks);
  if (entry->second != nullptr) {
    LIMPID_FIND(dw_, dwfl_report_elf)(entry->second, "", module.c_str(), -1, 0, true);
    LIMPID_FIND(dw_, dwfl_report_end)(entry->second, nullptr, nullptr);
  }
  return entry->second;
}

SourceLocation Symbolizer::Resolve(const CodeAddress& code) {
  SourceLocation location{"?", "", 0, code};
  Dwfl* session = SessionFor(code.module);
  Dwfl_Module* module =
      session == nullptr ? nullptr : LIMPID_FIND(dw_, dwfl_addrmodule)(session, code.offset);
  if (module == nullptr) return location;
  if (const char* name = LIMPID_FIND(dw_, dwfl_module_addrname)(module, code.offset))
    location.function = Demangle(name);
  FindLine(dw_, module, location);
  return location;
}

}  // namespace limpid

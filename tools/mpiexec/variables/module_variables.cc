#include "tools/mpiexec/variables/module_variables.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/clock.h"
#include "diag/debug_file.h"
#include "diag/symbolizer.h"

namespace limpid::tools {
namespace {

// dwarf_decl_file would abort on split DWARF, whose lines are in another unit.
const char* DeclaringFile(Dwarf_Die entry) {
  Dwarf_Attribute attribute;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (LIMPID_DW(dwarf_attr_integrate)(&entry, DW_AT_decl_file, &attribute) == nullptr ||
      LIMPID_DW(dwarf_cu_die)(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr,
                              nullptr) == nullptr ||
      LIMPID_DW(dwarf_getsrcfiles)(&unit, &files, nullptr) != 0) {
    return nullptr;
  }
  return LIMPID_DW(dwarf_filesrc)(files, dwarf::NumberOf(entry, DW_AT_decl_file), nullptr, nullptr);
}

using namespace dwarf;
using Base = Variable::Base;
using Form = VariableType::Form;

constexpr Dwfl_Callbacks kCallbacks{nullptr, OpenDebugFile, nullptr, nullptr};

int64_t EndOf(const Variable& variable) { return variable.offset + variable.size; }

bool Covers(Dwarf_Die entry, Dwarf_Addr instruction) {
  return LIMPID_DW(dwarf_haspc)(&entry, instruction) == 1;
}

// A nested function lies outside its parent's code.
std::optional<Dwarf_Die> FunctionAt(Dwarf_Die parent, Dwarf_Addr instruction) {
  std::optional<Dwarf_Die> found;
  ForEachChild(parent, [&](Dwarf_Die entry) {
    if (found || (TagOf(entry) == DW_TAG_subprogram && Has(entry, DW_AT_declaration))) return;
    found = TagOf(entry) == DW_TAG_subprogram && Covers(entry, instruction)
                ? entry
                : FunctionAt(entry, instruction);
  });
  return found;
}

// GCC records its options. Clang describes all of a function's calls only if it optimizes.
bool IsOptimized(Dwarf_Die unit) {
  const char* producer = TextOf(unit, DW_AT_producer);
  const std::string_view text = producer == nullptr ? "" : producer;
  if (text.starts_with("GNU ") && text.find(" -g") != std::string_view::npos) {
    const size_t option = text.rfind(" -O");
    return text.starts_with("GNU GIMPLE") ||
           (option != std::string_view::npos && text.substr(option, 4) != " -O0");
  }
  return text.find("clang") == std::string_view::npos || NumberOf(unit, DW_AT_language) == 0;
}

bool DescribesCalls(Dwarf_Die unit, Dwarf_Die function) {
  const char* producer = TextOf(unit, DW_AT_producer);
  return producer != nullptr && !std::string_view(producer).starts_with("GNU ") &&
         (Has(function, DW_AT_call_all_calls) || Has(function, DW_AT_GNU_all_call_sites));
}

// The last that starts at or before `offset`, or the end.
std::vector<Variable>::const_iterator Before(const std::vector<Variable>& sorted, int64_t offset) {
  const auto after = std::ranges::upper_bound(sorted, offset, {}, &Variable::offset);
  return after == sorted.begin() ? sorted.end() : std::prev(after);
}

const Variable* Holding(const std::vector<Variable>& sorted, int64_t offset) {
  const auto found = Before(sorted, offset);
  return found != sorted.end() && offset < EndOf(*found) ? &*found : nullptr;
}

}  // namespace

ModuleVariables::ModuleVariables(const std::string& path, TypeTable& types) : types_(types) {
  if (Libdw().is_loaded()) session_ = LIMPID_DW(dwfl_begin)(&kCallbacks);
  if (session_ == nullptr) return;
  module_ = LIMPID_DW(dwfl_report_elf)(session_, "", path.c_str(), -1, 0, true);
  LIMPID_DW(dwfl_report_end)(session_, nullptr, nullptr);
  if (module_ == nullptr) return;
  for (Dwarf_Die* unit = nullptr;
       (unit = LIMPID_DW(dwfl_module_nextcu)(module_, unit, &bias_)) != nullptr;) {
    Dwarf_Die split{};
    LIMPID_DW(dwarf_cu_info)
    (unit->cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
    units_.push_back(split.addr != nullptr ? split : *unit);
  }
}

ModuleVariables::~ModuleVariables() {
  if (session_ != nullptr) LIMPID_DW(dwfl_end)(session_);
}

ModuleVariables::Scope ModuleVariables::ScopeOf(Dwarf_Die unit) {
  const Dwarf_Word language = NumberOf(unit, DW_AT_language);
  return {unit,
          language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
              language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
              language == DW_LANG_Fortran08,
          IsOptimized(unit)};
}

// The line of this function's own source that has the instruction, or the inlined call with it.
int ModuleVariables::LineWithin(Dwarf_Die function, Scope scope) {
  std::optional<int> line;
  ForEachChild(function, [&](Dwarf_Die entry) {
    if (!Covers(entry, scope.instruction)) return;
    if (TagOf(entry) == DW_TAG_inlined_subroutine) line = NumberOf(entry, DW_AT_call_line);
    if (TagOf(entry) == DW_TAG_lexical_block) line = LineWithin(entry, scope);
  });
  int own = 0;
  if (!line)
    LIMPID_DW(dwarf_lineno)(LIMPID_DW(dwarf_getsrc_die)(&scope.unit, scope.instruction), &own);
  return line.value_or(own);
}

// Only a base and an offset that always hold. A list of places may name any copy of the value.
std::optional<ModuleVariables::Place> ModuleVariables::Locate(Dwarf_Die entry, unsigned attribute,
                                                              const Scope& scope) const {
  Dwarf_Attribute location;
  Dwarf_Op* first = nullptr;
  size_t length = 0;
  if (LIMPID_DW(dwarf_attr)(&entry, attribute, &location) == nullptr ||
      LIMPID_DW(dwarf_getlocation)(&location, &first, &length) != 0 || length == 0 || length > 2)
    return std::nullopt;
  const auto number = static_cast<int64_t>(first->number);
  const bool is_frame_base = attribute == DW_AT_frame_base;
  std::optional<Place> place;
  Dwarf_Attribute indexed;
  Dwarf_Addr address = first->atom == DW_OP_addr ? first->number : 0;
  if ((first->atom == DW_OP_addrx || first->atom == DW_OP_GNU_addr_index) &&
      LIMPID_DW(dwarf_getlocation_attr)(&location, first, &indexed) == 0)
    LIMPID_DW(dwarf_formaddr)(&indexed, &address);
  // The linker leaves a small number for what it has dropped.
  if (address > 1) place = {Base::kModule, static_cast<int64_t>(address + bias_)};
  if (first->atom == DW_OP_fbreg && scope.frame_base)
    place = {scope.frame_base->base, scope.frame_base->offset + number};
  if (first->atom == DW_OP_breg6) place = {Base::kFramePointer, number};
  if (first->atom == DW_OP_breg7) place = {Base::kStackPointer, number};
  if (is_frame_base && first->atom == DW_OP_reg6) place = {Base::kFramePointer, 0};
  if (is_frame_base && first->atom == DW_OP_reg7) place = {Base::kStackPointer, 0};
  if (is_frame_base && first->atom == DW_OP_call_frame_cfa) place = {Base::kCallersStackPointer, 0};
  if (!place || length == 1) return place;
  if (first[1].atom == DW_OP_plus_uconst) {
    place->offset += static_cast<int64_t>(first[1].number);
    return place;
  }
  place->is_indirect = true;
  return first[1].atom == DW_OP_deref && !is_frame_base ? place : std::nullopt;
}

void ModuleVariables::Add(Dwarf_Die entry, const Scope& scope, bool is_visible,
                          std::vector<Candidate>& found) {
  const std::optional<Place> place = Locate(entry, DW_AT_location, scope);
  const std::optional<Dwarf_Die> type = place ? TypeTable::TypeOf(entry) : std::nullopt;
  const char* name = type ? TextOf(entry, DW_AT_name) : nullptr;
  if (!place || !type || name == nullptr) return;
  Variable variable{name, "", place->base, place->offset, TypeTable::SizeOf(*type)};
  variable.type = types_.Number(type);
  variable.is_fortran = scope.is_fortran;
  variable.is_uncertain = scope.is_optimized && place->base != Base::kModule;
  // A Fortran descriptor starts with the address of the data.
  const bool is_descriptor = Has(*type, DW_AT_data_location);
  if (place->is_indirect && is_descriptor) return;
  if (place->is_indirect || is_descriptor) {
    variable.is_lead = true;
    variable.size = sizeof(void*);
    variable.type = types_.ElementOf(variable.type);
  }
  if (variable.size == 0) return;
  variable.storage = variable.size;
  const auto line = static_cast<int>(NumberOf(entry, DW_AT_decl_line));
  if (const char* file = DeclaringFile(entry)) variable.declared = Cat(BaseName(file), ":", line);
  // Until its declaration, a temporary may have its place.
  const bool is_declared =
      place->base == Base::kModule || scope.is_fortran || scope.line == 0 || line <= scope.line;
  found.push_back({std::move(variable), is_visible && is_declared});
}

void ModuleVariables::AddLocals(Dwarf_Die block, const Scope& scope, bool is_visible,
                                std::vector<Candidate>& found) {
  ForEachChild(block, [&](Dwarf_Die entry) {
    const int tag = TagOf(entry);
    if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
      Add(entry, scope, is_visible, found);
    } else if (tag == DW_TAG_common_block) {
      AddLocals(entry, scope, is_visible, found);
    } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) {
      const bool has_code = Has(entry, DW_AT_low_pc) || Has(entry, DW_AT_ranges);
      Scope inner = scope;
      if (tag == DW_TAG_inlined_subroutine) inner.line = LineWithin(entry, scope);
      AddLocals(entry, inner,
                is_visible && (has_code ? Covers(entry, scope.instruction) : !scope.is_optimized),
                found);
    }
  });
}

void ModuleVariables::AddStatics(Dwarf_Die parent, const Scope& scope,
                                 std::vector<Candidate>& found) {
  ForEachChild(parent, [&](Dwarf_Die entry) {
    const int tag = TagOf(entry);
    if (tag == DW_TAG_variable) {
      const std::optional<Place> place = Locate(entry, DW_AT_location, scope);
      if (place && place->base == Base::kModule) Add(entry, scope, true, found);
    } else if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_module ||
               tag == DW_TAG_namespace || tag == DW_TAG_common_block) {
      AddStatics(entry, scope, found);
    }
  });
}

// The pointers within a variable, such as that of a std::vector to its elements.
void ModuleVariables::AddLeads(const Variable& holder, std::vector<Variable>& leads, int depth) {
  constexpr int kDeepest = 8;
  constexpr size_t kMost = 512;
  if (depth == kDeepest || leads.size() == kMost) return;
  const VariableType& type = types_.Get(holder.type);
  Variable part = holder;
  if (type.form == Form::kPointer) {
    part.is_lead = true;
    part.type = types_.ElementOf(type.inner);
    const VariableType& element = types_.Get(part.type);
    if (element.form != Form::kAnything && element.size > 1) leads.push_back(part);
  }
  for (const VariableType::Member& member : type.members) {
    // The standard library's members mean nothing to a reader.
    const bool has_name = !member.name.empty() && member.name[0] != '_';
    part.name = has_name ? Cat(holder.name, ".", member.name) : holder.name;
    part.offset = holder.offset + member.offset;
    part.type = member.type;
    AddLeads(part, leads, depth + 1);
  }
}

// EQUIVALENCE, a common block that is declared in two ways, and an optimizer make variables
// overlap.
std::vector<Variable> ModuleVariables::WithoutOverlaps(std::vector<Candidate> candidates) {
  std::ranges::stable_sort(candidates, {}, [](const Candidate& each) {
    return std::pair(each.variable.base, each.variable.offset);
  });
  const auto are_alike = [this](const Variable& a, const Variable& b) {
    if (a.offset != b.offset || a.size != b.size || a.is_lead != b.is_lead) return false;
    const VariableType& first = types_.Get(types_.ElementOf(a.type));
    const VariableType& second = types_.Get(types_.ElementOf(b.type));
    return first.form == second.form && first.size == second.size && first.name == second.name;
  };
  std::vector<Variable> variables;
  for (auto next = candidates.begin(); next != candidates.end();) {
    auto [all, is_visible] = *next;
    bool is_one = true;
    for (++next; next != candidates.end() && next->variable.base == all.base &&
                 next->variable.offset < EndOf(all);
         ++next) {
      is_one = is_one && are_alike(all, next->variable);
      if (is_one && !is_visible) all = next->variable;
      is_visible = is_visible || next->is_visible;
      all.storage = all.size = std::max(all.size, EndOf(next->variable) - all.offset);
    }
    if (!is_one) all.type = 0;
    if (is_visible && (is_one || !(all.is_uncertain || all.is_lead))) variables.push_back(all);
  }
  return variables;
}

std::vector<Variable> ModuleVariables::OfFrame(uint64_t instruction) {
  const Dwarf_Addr address = instruction - bias_;
  const auto unit =
      std::ranges::find_if(units_, [&](Dwarf_Die each) { return Covers(each, address); });
  const std::optional<Dwarf_Die> function =
      unit == units_.end() ? std::nullopt : FunctionAt(*unit, address);
  if (!function) return {};
  Scope scope = ScopeOf(*unit);
  scope.is_optimized = scope.is_optimized || DescribesCalls(*unit, *function);
  scope.frame_base = Locate(*function, DW_AT_frame_base, scope);
  scope.instruction = address;
  scope.line = LineWithin(*function, scope);
  std::vector<Candidate> candidates;
  AddLocals(*function, scope, true, candidates);
  // An optimizer may merge the calls of two blocks, so there the other's variables count too.
  if (!scope.is_optimized)
    std::erase_if(candidates, [](const Candidate& each) { return !each.is_visible; });
  std::vector<Variable> variables = WithoutOverlaps(std::move(candidates));
  std::vector<Variable> leads;
  for (const Variable& variable : variables) {
    if (!variable.is_lead) AddLeads(variable, leads, 0);
  }
  variables.insert(variables.end(), leads.begin(), leads.end());
  return variables;
}

std::vector<Variable> ModuleVariables::Symbols() {
  std::vector<Candidate> symbols;
  const int count = LIMPID_DW(dwfl_module_getsymtab)(module_);
  for (int index = 0; index < count; ++index) {
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    GElf_Word section = 0;
    const char* name = LIMPID_DW(dwfl_module_getsym_info)(module_, index, &symbol, &address,
                                                          &section, nullptr, nullptr);
    if (name == nullptr || *name == '\0' || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT ||
        symbol.st_size == 0 || section == SHN_UNDEF)
      continue;
    const auto size = static_cast<int64_t>(symbol.st_size);
    symbols.push_back({{name, "", Base::kModule, static_cast<int64_t>(address), size, size}, true});
  }
  return WithoutOverlaps(std::move(symbols));
}

void ModuleVariables::IndexStatics() {
  const int64_t deadline = Now() + 5 * kSecond;  // The whole job may be waiting.
  if (module_ != nullptr) symbols_ = Symbols();
  std::vector<Candidate> candidates;
  for (const Dwarf_Die& unit : units_) {
    is_cut_short_ = Now() > deadline;
    if (is_cut_short_) break;
    AddStatics(unit, ScopeOf(unit), candidates);
  }
  statics_ = WithoutOverlaps(std::move(candidates));
  std::erase_if(statics_, [](const Variable& variable) { return variable.is_lead; });
}

Variable ModuleVariables::StaticAt(uint64_t offset) {
  if (!std::exchange(has_statics_, true)) IndexStatics();
  const auto address = static_cast<int64_t>(offset);
  const Variable* symbol = Holding(symbols_, address);
  if (const Variable* described = Holding(statics_, address)) {
    Variable variable = *described;
    if (symbol != nullptr)
      variable.storage = std::max(variable.size, EndOf(*symbol) - variable.offset);
    return variable;
  }

  int64_t start = 0;
  int64_t end = INT64_MAX;
  for (const std::vector<Variable>* sorted : {&statics_, &symbols_}) {
    const auto before = Before(*sorted, address);
    const auto after = before == sorted->end() ? sorted->begin() : std::next(before);
    if (before != sorted->end())
      start = std::max(start, EndOf(*before) > address ? before->offset : EndOf(*before));
    if (after != sorted->end()) end = std::min(end, after->offset);
  }
  if (symbol != nullptr && start == symbol->offset && end >= EndOf(*symbol)) {
    Variable variable = *symbol;
    variable.name = ReadableName(variable.name, "");
    return variable;
  }
  return {"", "", Base::kModule, start, (symbol ? std::min(end, EndOf(*symbol)) : end) - start};
}

}  // namespace limpid::tools

#include "tools/mpiexec/variables/type_table.h"

#include <algorithm>

namespace limpid::tools {
namespace {

using namespace dwarf;
using Form = VariableType::Form;

constexpr Dwarf_Word kNone = ~Dwarf_Word{0};

Form FormOfEncoding(Dwarf_Word encoding) {
  switch (encoding) {
    case DW_ATE_boolean:
    case DW_ATE_signed:
    case DW_ATE_unsigned:
    case DW_ATE_signed_char:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF:
      return Form::kInteger;
    case DW_ATE_float:
      return Form::kReal;
    case DW_ATE_complex_float:
      return Form::kComplex;
    default:
      return Form::kAnything;
  }
}

bool IsStorageForAnyType(Dwarf_Die type) {
  const char* name = TextOf(type, DW_AT_name);
  return name != nullptr && std::string_view(name) == "max_align_t";
}

}  // namespace

std::optional<Dwarf_Die> TypeTable::TypeOf(Dwarf_Die entry) {
  constexpr int kMostAliases = 64;  // Damaged DWARF may have a cycle.
  std::optional<Dwarf_Die> type = ReferenceOf(entry, DW_AT_type);
  for (int step = 0; type && step < kMostAliases && !IsStorageForAnyType(*type); ++step) {
    const int tag = TagOf(*type);
    if (tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
        tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type) {
      type = ReferenceOf(*type, DW_AT_type);
    } else if (Has(*type, DW_AT_signature)) {
      type = ReferenceOf(*type, DW_AT_signature);
    } else {
      break;
    }
  }
  return type;
}

int64_t TypeTable::SizeOf(Dwarf_Die type) {
  Dwarf_Word size = 0;
  if (Has(type, DW_AT_data_location) || Has(type, DW_AT_string_length) ||
      LIMPID_DW(dwarf_aggregate_size)(&type, &size) != 0)
    return 0;
  return std::max<int64_t>(static_cast<int64_t>(size), 0);
}

TypeId TypeTable::Number(std::optional<Dwarf_Die> type) {
  if (!type) return 0;
  const auto [entry, is_new] = ids_.try_emplace(type->addr, types_.size());
  if (is_new) types_.push_back({*type, std::nullopt});
  return entry->second;
}

const VariableType& TypeTable::Get(TypeId id) {
  Known& known = types_[id < types_.size() ? id : 0];
  if (known.type) return *known.type;
  known.type.emplace();  // For an array that damaged DWARF makes its own element.
  return known.type.emplace(Read(known.die));
}

TypeId TypeTable::ElementOf(TypeId id) {
  while (Get(id).form == Form::kArray) id = Get(id).inner;
  return id;
}

VariableType TypeTable::Read(Dwarf_Die die) {
  const char* name = TextOf(die, DW_AT_name);
  VariableType type{Form::kAnything, SizeOf(die), name == nullptr ? "" : name};
  if (IsStorageForAnyType(die)) return type;
  switch (TagOf(die)) {
    case DW_TAG_base_type:
      type.form = FormOfEncoding(NumberOf(die, DW_AT_encoding));
      break;
    case DW_TAG_enumeration_type:
      type.form = Form::kInteger;
      type.name = "enum " + type.name;
      break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      type = {Form::kPointer, sizeof(void*), "a pointer", Number(TypeOf(die))};
      break;
    case DW_TAG_array_type: {
      type.inner = Number(TypeOf(die));
      const VariableType& element = Get(type.inner);
      // SIMD vectors may alias any type.
      if (element.size > 1 && element.form != Form::kAnything && !Has(die, DW_AT_GNU_vector))
        type.form = Form::kArray;
      break;
    }
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
      if (type.size != 0) ReadMembers(die, type);
      break;
    default:
      break;
  }
  return type;
}

void TypeTable::ReadMembers(Dwarf_Die die, VariableType& record) {
  record.form = Form::kRecord;
  ForEachChild(die, [&](Dwarf_Die member) {
    const int tag = TagOf(member);
    if (tag == DW_TAG_variant_part) record.has_unknown_members = true;
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || Has(member, DW_AT_declaration))
      return;
    const Dwarf_Word offset = NumberOf(member, DW_AT_data_member_location, kNone);
    const std::optional<Dwarf_Die> type = TypeOf(member);
    if (offset >= static_cast<Dwarf_Word>(record.size) || !type || Has(member, DW_AT_bit_size) ||
        SizeOf(*type) == 0) {
      record.has_unknown_members = true;
      return;
    }
    const char* name = tag == DW_TAG_member ? TextOf(member, DW_AT_name) : nullptr;
    record.members.push_back(
        {static_cast<int64_t>(offset), Number(type), name == nullptr ? "" : name});
  });
  std::ranges::stable_sort(record.members, {}, &VariableType::Member::offset);
}

}  // namespace limpid::tools

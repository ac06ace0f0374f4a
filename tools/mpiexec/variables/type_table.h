#pragma once

#include <deque>
#include <unordered_map>

#include "diag/dwarf_entry.h"
#include "diag/variable.h"

namespace limpid::tools {

// Numbers the types of a job's modules, and reads each when it is first asked for.
class TypeTable {
 public:
  // The type of a variable or member, without typedefs and qualifiers.
  static std::optional<Dwarf_Die> TypeOf(Dwarf_Die entry);
  // 0 unless it is fixed.
  static int64_t SizeOf(Dwarf_Die type);

  TypeId Number(std::optional<Dwarf_Die> type);
  const VariableType& Get(TypeId id);
  // What is left of a type without its array bounds.
  TypeId ElementOf(TypeId id);

 private:
  struct Known {
    Dwarf_Die die;
    std::optional<VariableType> type;
  };

  VariableType Read(Dwarf_Die die);
  void ReadMembers(Dwarf_Die die, VariableType& record);

  std::deque<Known> types_{{{}, VariableType()}};
  std::unordered_map<const void*, TypeId> ids_;
};

}  // namespace limpid::tools

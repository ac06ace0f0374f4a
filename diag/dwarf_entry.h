#pragma once

#include <dwarf.h>

#include <optional>

#include "diag/libdw.h"

// Reading one entry of DWARF. An attribute may also be that of the entry's origin or declaration.
namespace limpid::dwarf {

inline int TagOf(Dwarf_Die die) { return LIMPID_DW(dwarf_tag)(&die); }

inline bool Has(Dwarf_Die die, unsigned name) { return LIMPID_DW(dwarf_hasattr)(&die, name) != 0; }

// Null if it has none.
inline const char* TextOf(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  return LIMPID_DW(dwarf_formstring)(LIMPID_DW(dwarf_attr_integrate)(&die, name, &attribute));
}

inline Dwarf_Word NumberOf(Dwarf_Die die, unsigned name, Dwarf_Word if_none = 0) {
  Dwarf_Attribute attribute;
  LIMPID_DW(dwarf_formudata)(LIMPID_DW(dwarf_attr_integrate)(&die, name, &attribute), &if_none);
  return if_none;
}

inline std::optional<Dwarf_Die> ReferenceOf(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die other;
  if (LIMPID_DW(dwarf_formref_die)(LIMPID_DW(dwarf_attr_integrate)(&die, name, &attribute),
                                   &other) == nullptr)
    return std::nullopt;
  return other;
}

template <class Visitor>
void ForEachChild(Dwarf_Die parent, const Visitor& visit) {
  Dwarf_Die die;
  for (int status = LIMPID_DW(dwarf_child)(&parent, &die); status == 0;
       status = LIMPID_DW(dwarf_siblingof)(&die, &die))
    visit(die);
}

}  // namespace limpid::dwarf

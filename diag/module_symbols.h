#pragma once

#include <map>
#include <string>
#include <vector>

#include "diag/libdw.h"
#include "diag/symbolizer.h"

namespace limpid {

// One module's symbols and DWARF. A look-up takes logarithmic time, once its unit has been indexed.
class ModuleSymbols : Pinned {
 public:
  explicit ModuleSymbols(const std::string& path);
  ~ModuleSymbols();

  std::vector<SourceLocation> Resolve(const CodeAddress& code);

 private:
  static constexpr int kNone = -1;

  // A compilation unit, a function, or an inlined call.
  struct Scope {
    Dwarf_Die die;
    int outer;
    bool is_indexed = false;  // Of a unit.
  };

  int ScopeAt(Dwarf_Addr address) const;
  int AddScope(Dwarf_Die& die, int outer);
  void AddScopesWithin(Dwarf_Die parent, int outer);
  void AddUnits();
  std::string SymbolAt(uint64_t offset) const;

  Dwfl* session_ = nullptr;
  Dwfl_Module* module_ = nullptr;
  Dwarf_Addr bias_ = 0;
  bool has_debug_file_ = false;
  std::vector<Scope> scopes_;
  std::map<Dwarf_Addr, int> innermost_{{0, kNone}};  // From each address up to the next.
};

}  // namespace limpid

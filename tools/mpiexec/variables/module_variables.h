#pragma once

#include <string>
#include <vector>

#include "base/pinned.h"
#include "tools/mpiexec/variables/type_table.h"

namespace limpid::tools {

// The variables of one module, from its DWARF and its symbols. Where two could be meant, the answer
// has no type, or no variable.
class ModuleVariables : Pinned {
 public:
  ModuleVariables(const std::string& path, TypeTable& types);
  ~ModuleVariables();

  // These answer Variable's questions.
  std::vector<Variable> OfFrame(uint64_t instruction);
  Variable StaticAt(uint64_t offset);

  // Whether reading the static variables took too long, so that some have only a size.
  bool is_cut_short() const { return is_cut_short_; }

 private:
  struct Place {
    Variable::Base base;
    int64_t offset;
    bool is_indirect = false;  // The place holds the variable's address.
  };
  struct Scope {
    Dwarf_Die unit;
    bool is_fortran;
    bool is_optimized;
    std::optional<Place> frame_base = {};
    Dwarf_Addr instruction = 0;
    int line = 0;
  };
  struct Candidate {
    Variable variable;
    bool is_visible;
  };

  static Scope ScopeOf(Dwarf_Die unit);
  static int LineWithin(Dwarf_Die function, Scope scope);
  std::optional<Place> Locate(Dwarf_Die entry, unsigned attribute, const Scope& scope) const;
  void Add(Dwarf_Die entry, const Scope& scope, bool is_visible, std::vector<Candidate>& found);
  void AddLocals(Dwarf_Die block, const Scope& scope, bool is_visible,
                 std::vector<Candidate>& found);
  void AddStatics(Dwarf_Die parent, const Scope& scope, std::vector<Candidate>& found);
  void AddLeads(const Variable& holder, std::vector<Variable>& leads, int depth);
  std::vector<Variable> WithoutOverlaps(std::vector<Candidate> candidates);
  std::vector<Variable> Symbols();
  void IndexStatics();

  TypeTable& types_;
  Dwfl* session_ = nullptr;
  Dwfl_Module* module_ = nullptr;
  Dwarf_Addr bias_ = 0;
  std::vector<Dwarf_Die> units_;
  std::vector<Variable> statics_;  // By offset, as are the symbols.
  std::vector<Variable> symbols_;
  bool has_statics_ = false;
  bool is_cut_short_ = false;
};

}  // namespace limpid::tools

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "job/fields.h"

// What a program's DWARF says of its variables. The launcher reads that, once for the job and
// outside Valgrind, and a rank asks for what it needs.
namespace limpid {

// The launcher's number for a type. 0 is an unknown one.
using TypeId = uint32_t;

struct VariableType {
  // Unions and arrays of characters are kAnything: they may hold any type.
  enum class Form : uint8_t { kAnything, kInteger, kReal, kComplex, kPointer, kArray, kRecord };
  struct Member {
    int64_t offset;
    TypeId type;
    std::string name;  // Empty for a base class.
  };

  // A question has the field "type", and its answer all of a type's.
  static constexpr std::string_view kCommand = "variable_type";
  static VariableType Decode(const PmiMessage& message);
  std::string Encode() const;

  Form form = Form::kAnything;
  int64_t size = 0;
  std::string name = {};
  TypeId inner = 0;                  // An array's element, or what a pointer leads to.
  std::vector<Member> members = {};  // By offset.
  bool has_unknown_members = false;  // Then a gap may be no padding.
};

struct Variable {
  enum class Base : uint8_t { kCallersStackPointer, kStackPointer, kFramePointer, kModule };

  // A question has the field "at", with a module and an offset. The first is answered with what the
  // function of that instruction can name. The second is answered with the static variable at that
  // address or, without a name, the stretch around it that has none.
  static constexpr std::string_view kOfFrameCommand = "variables_of_frame";
  static constexpr std::string_view kStaticCommand = "variable_at";
  static std::vector<Variable> Decode(const PmiMessage& message);
  void AppendTo(std::string& line) const;

  std::string name;
  std::string declared = {};  // "halo.c:26", if that is known.
  Base base = Base::kModule;
  int64_t offset = 0;
  int64_t size = 0;
  int64_t storage = 0;  // From its start to the end of its common block or symbol; at least `size`.
  TypeId type = 0;
  bool is_fortran = false;
  bool is_uncertain = false;  // An optimizer may have given its place to something else.
  // It stands for a word that holds an address, such as a vector's. `type` is what lies there.
  bool is_lead = false;
};

}  // namespace limpid

#include "diag/variable.h"

namespace limpid {

using namespace fields;

std::string VariableType::Encode() const {
  std::string line = Cat("cmd=", kCommand);
  Add(line, "about",
      {Cat(static_cast<int>(form)), Cat(size), name, Cat(inner), Cat(has_unknown_members)});
  for (const Member& member : members)
    Add(line, "member", {Cat(member.offset), Cat(member.type), member.name});
  return line;
}

VariableType VariableType::Decode(const PmiMessage& message) {
  const Parts about = One(message, "about", 5);
  VariableType type{static_cast<Form>(Number(about[0])), Number(about[1]), about[2],
                    static_cast<TypeId>(Number(about[3]))};
  type.has_unknown_members = about[4] == "1";
  for (const Parts& member : All(message, "member", 3))
    type.members.push_back({Number(member[0]), static_cast<TypeId>(Number(member[1])), member[2]});
  return type;
}

void Variable::AppendTo(std::string& line) const {
  Add(line, "variable",
      {name, declared, Cat(static_cast<int>(base)), Cat(offset), Cat(size), Cat(storage), Cat(type),
       Cat(is_fortran), Cat(is_uncertain), Cat(is_lead)});
}

std::vector<Variable> Variable::Decode(const PmiMessage& message) {
  std::vector<Variable> variables;
  for (const Parts& parts : All(message, "variable", 10)) {
    variables.push_back({parts[0], parts[1], static_cast<Base>(Number(parts[2])), Number(parts[3]),
                         Number(parts[4]), Number(parts[5]), static_cast<TypeId>(Number(parts[6])),
                         parts[7] == "1", parts[8] == "1", parts[9] == "1"});
  }
  return variables;
}

}  // namespace limpid

#include "tools/mpiexec/variables/variable_server.h"

#include <unistd.h>

namespace limpid::tools {

std::optional<std::string> VariableServer::Answer(
    const PmiMessage& question, FunctionRef<void(const std::string&)> note_unchecked) {
  constexpr size_t kLongest = 96 << 10;  // An agent does not wait for room in a rank's socket.
  const std::string_view command = question.command();
  if (command == VariableType::kCommand) {
    std::string answer =
        types_.Get(static_cast<TypeId>(question.Number("type").value_or(0))).Encode();
    return answer.size() > kLongest ? VariableType().Encode() : answer;
  }
  if (command != Variable::kOfFrameCommand && command != Variable::kStaticCommand)
    return std::nullopt;
  std::string& answer = answers_[question.line()];
  if (!answer.empty()) return answer;

  const fields::Parts at = fields::One(question, "at", 2);
  ModuleVariables& module = modules_.try_emplace(at[0], at[0], types_).first->second;
  const auto offset = static_cast<uint64_t>(fields::Number(at[1]));
  answer = Cat("cmd=", command);
  for (const Variable& variable : command == Variable::kStaticCommand
                                      ? std::vector{module.StaticAt(offset)}
                                      : module.OfFrame(offset)) {
    if (answer.size() < kLongest) variable.AppendTo(answer);
  }
  if (!Libdw().is_loaded()) {
    note_unchecked("buffers against their variables, since libdw is not installed");
  } else if (at[0].starts_with('/') && access(at[0].c_str(), R_OK) != 0) {
    note_unchecked(Cat("the variables of ", at[0], ", which mpiexec cannot read"));
  } else if (module.is_cut_short() || answer.size() >= kLongest) {
    note_unchecked(Cat("some variables of ", at[0], ", which has too many"));
  }
  return answer;
}

}  // namespace limpid::tools

#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/function_ref.h"
#include "tools/mpiexec/variables/module_variables.h"

namespace limpid::tools {

// Answers the ranks' questions about variables; see diag/variable.h.
class VariableServer {
 public:
  // Nothing if the message is no such question. `note_unchecked` is told what could not be read.
  std::optional<std::string> Answer(const PmiMessage& question,
                                    FunctionRef<void(const std::string&)> note_unchecked);

 private:
  TypeTable types_;
  std::map<std::string, ModuleVariables> modules_;
  std::map<std::string, std::string> answers_;  // Most ranks ask the same.
};

}  // namespace limpid::tools

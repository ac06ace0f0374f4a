#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace limpid::tools {

// The stack of the MPI program that `process` is or has started, as the field `stack` of a message.
// It is read by ptrace, which the program does not notice. Under Valgrind, or where that is
// forbidden, the debug library is asked by a signal to tell the launcher itself; then the result is
// nothing.
std::optional<std::string> ProbeStack(pid_t process);

}  // namespace limpid::tools

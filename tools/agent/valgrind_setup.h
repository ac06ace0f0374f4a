#pragma once

#include <span>
#include <string>

#include "tools/agent/command.h"

namespace limpid::tools {

// Has each MPI program that `command` comes to run start under the order's tool of Valgrind.
void PutUnderValgrind(const Order& order, Command& command);

}  // namespace limpid::tools

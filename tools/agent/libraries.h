#pragma once

#include <span>
#include <string>

#include "tools/agent/order.h"
#include "tools/common/environment.h"

namespace limpid::tools {

// Makes the programs on a command line load this installation's libraries, whichever MPI they were
// built with. Throws CannotRun if they need what Limpid lacks. Returns a warning, or nothing.
std::string SelectLibraries(const Order& order, std::span<const std::string> command,
                            Environment& environment);

}  // namespace limpid::tools

#pragma once

#include <span>
#include <string>

#include "tools/agent/command.h"

namespace limpid::tools {

// Has each MPI program that `command` comes to run start under Memcheck, with these `options` too.
void PutUnderValgrind(std::span<const std::string> options, Command& command);

}  // namespace limpid::tools

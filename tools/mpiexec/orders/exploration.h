#pragma once

#include "tools/mpiexec/command_line/options.h"

namespace limpid::tools {

// --explore: runs the job in one order after another, with one report for all. Returns the exit
// status.
int Explore(const Options& options);

}  // namespace limpid::tools

#pragma once

#include <string>
#include <vector>

#include "tools/mpiexec/environment.h"
#include "tools/mpiexec/options.h"

namespace limpid::tools {

// What to start, with everything checked that can be before the first rank runs.
struct Plan {
  struct Entry {
    int ranks;
    std::string executable;
    std::vector<std::string> command;
    Environment environment;  // Selects the library and carries the parameters.
  };

  explicit Plan(const Options& options);

  std::vector<Entry> entries;
  int ranks = 0;
  bool uses_memcheck = false;
};

// A program that cannot be run. `status` is what a shell would exit with.
struct CannotRun {
  std::string cause;
  int status;
};

}  // namespace limpid::tools

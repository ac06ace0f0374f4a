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
    std::string directory;
    bool writes_xml = false;  // Then `command` starts with Valgrind.
  };

  // A spawned job gets the library of its `parent`, and joins its report.
  explicit Plan(const Options& options, const Plan* parent = nullptr);

  std::vector<Entry> entries;
  int ranks = 0;
  bool uses_memcheck = false;  // By --memcheck, or by a Valgrind of the user's own.
  bool is_debug = false;
  bool gathers = false;  // Whether findings wait for one report at the end.
};

// A program that cannot be run. `status` is what a shell would exit with.
struct CannotRun {
  std::string cause;
  int status;
};

}  // namespace limpid::tools

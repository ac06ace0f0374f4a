#pragma once

#include <string>
#include <vector>

#include "tools/agent/order.h"
#include "tools/common/environment.h"

namespace limpid::tools {

// A program of an Order as it is run on this host: found, given its library, and put under
// Valgrind. Making one changes the working directory to the program's.
struct Command {
  Command(const Order& order, const Order::Program& program, bool under_valgrind);

  std::string directory;
  std::string executable;
  std::vector<std::string> words;
  Environment environment;
  std::string warning;  // For the user, if it is not empty.
  bool records_fragments;
  bool starts_valgrind = false;  // By the library that it preloads.
};

// A program that cannot be run. `status` is what a shell would exit with.
struct CannotRun {
  std::string cause;
  int status;
};

}  // namespace limpid::tools

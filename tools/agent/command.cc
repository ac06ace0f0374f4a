#include "tools/agent/command.h"

#include <unistd.h>

#include <cstring>

#include "base/error.h"
#include "job/launch_protocol.h"
#include "tools/agent/libraries.h"
#include "tools/agent/valgrind_setup.h"

namespace limpid::tools {
namespace {

std::string Executable(const std::string& name, const Environment& environment) {
  std::string path = environment.FindProgram(name);
  if (!path.empty()) return path;
  if (access(name.c_str(), F_OK) == 0)
    throw CannotRun{Cat("'", name, "' is not an executable file; see its permissions"), 126};
  throw CannotRun{
      Cat("cannot find the program '", name, "'; every host needs it, on PATH or at that path"),
      127};
}

}  // namespace

Command::Command(const Order& order, const Order::Program& program, bool under_valgrind)
    : directory(program.directory), words(program.command) {
  if (!directory.empty() && chdir(directory.c_str()) != 0)
    throw CannotRun{Cat("cannot enter the directory '", directory, "' (", std::strerror(errno),
                        "); name another with --wdir"),
                    126};
  environment.ForgetLaunchers();
  for (const std::string& variable : program.variables) environment.Assign(variable);
  environment.Set(launch::kSize, Cat(order.job_size));
  environment.Set(launch::kFirstNumber, Cat(order.first_number));
  environment.Set(launch::kHostName, order.host);
  records_fragments = order.is_debug;
  warning = SelectLibraries(order, words, environment);
  // Valgrind runs one thread at a time, and by default lets a spinning one starve the helper. Its
  // default stack traces may end before they reach the user's frames.
  if (order.uses_valgrind)
    environment.Prepend("VALGRIND_OPTS", "--fair-sched=try --num-callers=40", " ");
  executable = Executable(words[0], environment);
  if (under_valgrind) PutUnderValgrind(order, *this);
}

}  // namespace limpid::tools

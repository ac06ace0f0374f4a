#include "tools/agent/command.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/descriptor.h"
#include "base/error.h"
#include "job/launch_protocol.h"
#include "tools/agent/libraries.h"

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

// Whether the program only starts the real one.
bool IsWrapper(const std::string& executable) {
  const std::string_view name = std::string_view(executable).substr(executable.rfind('/') + 1);
  std::array<char, 2> start{};
  const Descriptor file(open(executable.c_str(), O_RDONLY | O_CLOEXEC));
  return name == "sh" || name == "bash" || name == "env" ||
         (read(file.get(), start.data(), start.size()) == 2 && start == std::array{'#', '!'});
}

void PutUnderValgrind(std::span<const std::string> options, Command& entry) {
  const std::string valgrind = entry.environment.FindProgram("valgrind");
  if (valgrind.empty()) {
    throw CannotRun{
        "--memcheck needs Valgrind, which is not on PATH; install it (apt install valgrind), or "
        "use --check",
        127};
  }
  std::vector<std::string> command{valgrind,
                                   "-q",
                                   "--xml=yes",
                                   "--child-silent-after-fork=yes",
                                   "--track-origins=yes",
                                   "--error-limit=no",
                                   "--leak-check=full",
                                   "--show-leak-kinds=definite"};
  if (IsWrapper(entry.executable)) command.emplace_back("--trace-children=yes");
  command.insert(command.end(), options.begin(), options.end());
  command.push_back(entry.executable);
  command.insert(command.end(), entry.words.begin() + 1, entry.words.end());
  entry.executable = valgrind;
  entry.words = std::move(command);
  entry.writes_xml = true;
}

}  // namespace

Command::Command(const Order& order, const Order::Program& program)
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
  if (order.adds_valgrind) PutUnderValgrind(order.valgrind_options, *this);
}

}  // namespace limpid::tools

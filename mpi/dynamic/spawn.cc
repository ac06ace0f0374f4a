#include "mpi/dynamic/spawn.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>

#include "job/launch_protocol.h"
#include "mpi/dynamic/ports.h"

namespace limpid::mpi::dynamic {
namespace {

struct SpawnState final : Service {
  // As under mpiexec, the job is over when its children are.
  ~SpawnState() override {
    for (const pid_t launcher : launchers) waitpid(launcher, nullptr, 0);
  }

  MPI_Comm parent = MPI_COMM_NULL;
  pml::Context parent_context = 0;  // A handle is used again in the end.
  std::vector<pid_t> launchers;
};

std::string Absolute(std::string_view path) {
  std::array<char, PATH_MAX> directory{};
  if (path.starts_with('/')) return std::string(path);
  if (getcwd(directory.data(), directory.size()) == nullptr)
    FailWithErrno("find the working directory");
  return path.empty() ? directory.data() : Cat(directory.data(), "/", path);
}

bool Is(mode_t type, const std::string& path) {
  struct stat facts{};
  return stat(path.c_str(), &facts) == 0 && (facts.st_mode & S_IFMT) == type &&
         access(path.c_str(), X_OK) == 0;
}

std::string FindProgram(std::string_view command, const std::string& directory,
                        const std::string* path) {
  const char* inherited = std::getenv("PATH");
  std::string places = path == nullptr ? "" : *path;
  if (command.find('/') == std::string_view::npos && inherited != nullptr)
    places += Cat(":", inherited);
  std::vector<std::string_view> prefixes = Split(places, ':');
  prefixes.insert(prefixes.end(), {directory, ""});
  for (const std::string_view prefix : prefixes) {
    std::string found =
        command.starts_with('/') ? std::string(command) : Cat(Absolute(prefix), "/", command);
    if (Is(S_IFREG, found)) return found;
  }
  Raise(MPI_ERR_SPAWN, "cannot find an executable program '", command, "'");
}

std::string LauncherBesideLibrary() {
  Dl_info library{};
  std::array<char, PATH_MAX> real{};
  if (dladdr(reinterpret_cast<void*>(&Parent), &library) != 0 &&
      realpath(library.dli_fname, real.data()) != nullptr) {
    for (std::string place = real.data(); !place.empty();) {
      place.resize(place.rfind('/'));
      if (Is(S_IFREG, place + "/bin/limpid-info")) return place + "/bin/mpiexec";
    }
  }
  Raise(MPI_ERR_SPAWN, "cannot find Limpid's mpiexec beside '", real.data(),
        "'; start the job with it");
}

pid_t RunLauncher(const SpawnRequest& request) {
  std::vector<std::string> words{LauncherBesideLibrary(), "--spawned"};
  if (kChecked) words.insert(words.begin() + 1, "--check");
  std::vector<char*> command;
  command.reserve(words.size() + 1);
  for (std::string& word : words) command.push_back(word.data());
  command.push_back(nullptr);
  // The request holds a secret, so it stays off the command line.
  std::string variable = Cat(launch::kSpawnRequest, "=", request.Encode());
  std::vector<char*> variables{variable.data()};
  for (char** entry = environ; *entry != nullptr; ++entry) variables.push_back(*entry);
  variables.push_back(nullptr);
  pid_t launcher = 0;
  if (const int cause =
          posix_spawn(&launcher, command[0], nullptr, nullptr, command.data(), variables.data());
      cause != 0)
    Raise(MPI_ERR_SPAWN, "cannot run ", words[0], ": ", std::strerror(cause));
  return launcher;
}

coll::LeaderLine StartAndAccept(const SpawnRequest& request, const std::string& port) {
  auto& ports = runtime().service<Ports>();
  if (Job& job = runtime().job; job.has_own_launcher()) {
    const PmiMessage reply = job.Request(request.Encode(), SpawnRequest::kAnswer);
    if (reply.Number("rc") != 0) Raise(MPI_ERR_SPAWN, PercentDecoded(reply.Field("msg")));
    return ports.Accept(port);
  }
  const pid_t launcher = RunLauncher(request);
  coll::LeaderLine line = ports.Accept(port, [&] {
    if (waitpid(launcher, nullptr, WNOHANG) != 0)
      Raise(MPI_ERR_SPAWN, "the new processes ended before MPI_Init");
  });
  runtime().service<SpawnState>().launchers.push_back(launcher);
  return line;
}

}  // namespace

SpawnRequest::Program DescribeProgram(std::string_view command, char** arguments, int ranks,
                                      const KeyValues& info) {
  const auto value = [&](const char* key) {
    return info.Find(key) == nullptr ? std::string() : *info.Find(key);
  };
  if (ranks < 1) RaiseArgument(MPI_ERR_ARG, "maxprocs", "is ", ranks, ", but must be positive");
  SpawnRequest::Program program{ranks, Absolute(value("wdir")), value("host"), {}, {}};
  if (!Is(S_IFDIR, program.directory))
    Raise(MPI_ERR_SPAWN, "wdir is '", program.directory, "', which is no directory");
  program.command.push_back(FindProgram(command, program.directory, info.Find("path")));
  for (; arguments != nullptr && *arguments != nullptr; ++arguments)
    program.command.emplace_back(*arguments);
  const std::string assignments = value("env");
  for (const std::string_view assignment : Split(assignments, '\n'))
    program.exports.emplace_back(assignment);
  return program;
}

coll::LeaderLine Spawn(SpawnRequest request) {
  auto& ports = runtime().service<Ports>();
  const std::string port = ports.Open();
  for (SpawnRequest::Program& program : request.programs)
    program.exports.push_back(Cat(launch::kParentPort, "=", port));
  try {
    const coll::LeaderLine line = StartAndAccept(request, port);
    ports.Close(port);
    return line;
  } catch (const Failure&) {
    ports.Close(port);
    throw;
  }
}

void ConnectToParent(Communicator& world) {
  const char* variable = std::getenv(launch::kParentPort);
  if (variable == nullptr) return;
  const std::string port = variable;
  unsetenv(launch::kParentPort);  // Not for the programs that this one runs.
  const Ref parent =
      coll::Bridge(world, 0, [&] { return runtime().service<Ports>().Connect(port, 0); });
  parent->name = "MPI_COMM_PARENT";
  auto& state = runtime().service<SpawnState>();
  state.parent = Publish(*parent);
  state.parent_context = parent->context();
}

Communicator* Parent() {
  const auto& state = runtime().service<SpawnState>();
  auto* comm = Find<Communicator>(state.parent);
  return comm != nullptr && comm->context() == state.parent_context ? comm : nullptr;
}

}  // namespace limpid::mpi::dynamic

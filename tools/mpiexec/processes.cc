#include "tools/mpiexec/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <map>
#include <memory>

#include "base/error.h"
#include "base/launch_protocol.h"
#include "tools/common/installation.h"
#include "tools/common/words.h"

namespace limpid::tools {
namespace {

struct Connection {
  Descriptor ours;
  Descriptor theirs;
};

Connection Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) FailWithErrno("create a pipe (see ulimit -n)");
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Connection SocketPair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    FailWithErrno("create a socket (see ulimit -n)");
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// Or a descriptor that we open later would be taken for one of the three.
void FillClosedStandardDescriptors() {
  for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

}  // namespace

JobSetup::JobSetup(int its_size, int its_first_number)
    : size(its_size), first_number(its_first_number), shared_memory(memfd_create("limpid", 0)) {
  if (!shared_memory.is_open()) FailWithErrno("create shared memory");
}

Spawner::Spawner() {
  FillClosedStandardDescriptors();
  getrlimit(RLIMIT_NOFILE, &original_file_limit_);
  const rlimit raised{original_file_limit_.rlim_max, original_file_limit_.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, exit statuses are lost.

  sigset_t taken;
  sigemptyset(&taken);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&taken, signal);  // As under nohup.
  }
  sigprocmask(SIG_BLOCK, &taken, &original_mask_);
  signals_ = Descriptor(signalfd(-1, &taken, SFD_NONBLOCK | SFD_CLOEXEC));
  no_input_ = Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC));
  if (!signals_.is_open() || !no_input_.is_open()) FailWithErrno("prepare the job");
}

RankProcess Spawner::Spawn(const Plan::Entry& entry, int rank, const JobSetup& job) const {
  Connection pmi = SocketPair();
  Connection output = Pipe();
  Connection errors = Pipe();
  Environment environment = entry.environment;
  environment.Set(launch::kRank, Cat(rank));
  environment.Set(launch::kSize, Cat(job.size));
  environment.Set(launch::kFirstNumber, Cat(job.first_number));
  environment.Set(launch::kPmiDescriptor, Cat(pmi.theirs.get()));
  environment.Set(launch::kSharedMemoryDescriptor, Cat(job.shared_memory.get()));
  const std::vector<std::string> variables = environment.Entries();
  std::vector<std::string> command = entry.command;
  Descriptor xml;
  if (entry.writes_xml) {
    xml = Descriptor(memfd_create("valgrind", MFD_CLOEXEC));
    if (!xml.is_open()) FailWithErrno("create a file for Valgrind (see ulimit -n)");
    command.insert(command.begin() + 1, Cat("--xml-fd=", xml.get()));
  }

  const pid_t launcher = getpid();
  const pid_t pid = fork();
  if (pid < 0) FailWithErrno(Cat("start rank ", rank, " (see ulimit -u)"));
  if (pid > 0)
    return {pid, std::move(output.ours), std::move(errors.ours), std::move(pmi.ours),
            std::move(xml)};

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != launcher) _exit(1);
  if (rank != 0 || environment.Has(launch::kParentPort)) dup2(no_input_.get(), STDIN_FILENO);
  dup2(output.theirs.get(), STDOUT_FILENO);
  dup2(errors.theirs.get(), STDERR_FILENO);
  fcntl(pmi.theirs.get(), F_SETFD, 0);
  if (xml.is_open()) fcntl(xml.get(), F_SETFD, 0);
  sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
  if (static_cast<rlim_t>(pmi.theirs.get()) < original_file_limit_.rlim_cur / 2) {
    setrlimit(RLIMIT_NOFILE, &original_file_limit_);  // Valgrind takes the numbers near the limit.
  }
  if (entry.directory.empty() || chdir(entry.directory.c_str()) == 0)
    execvpe(entry.executable.c_str(), ExecArray(command).data(), ExecArray(variables).data());
  PrintDiagnostic(
      Cat(ToolName(), ": cannot run ", entry.executable, ": ", std::strerror(errno), "\n"));
  _exit(126);
}

int Spawner::TakeSignal() const {
  signalfd_siginfo info{};
  return read(signals_.get(), &info, sizeof info) == sizeof info ? static_cast<int>(info.ssi_signo)
                                                                 : 0;
}

std::vector<pid_t> Descendants() {
  std::multimap<int64_t, pid_t> children;
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir("/proc"), closedir);
  while (const dirent* entry = directory ? readdir(directory.get()) : nullptr) {
    const std::optional<int64_t> pid = ParseInteger(entry->d_name);
    if (!pid) continue;
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    const std::string status = ReadFile(Cat("/proc/", *pid, "/stat"), 4096).value_or("");
    const auto fields = Split(std::string_view(status).substr(status.rfind(')') + 1), ' ');
    if (fields.size() > 1) children.emplace(ParseInteger(fields[1]).value_or(0), *pid);
  }
  std::vector<pid_t> found{getpid()};
  for (size_t i = 0; i < found.size(); ++i) {
    for (auto [child, end] = children.equal_range(found[i]); child != end; ++child)
      found.push_back(child->second);
  }
  found.erase(found.begin());
  return found;
}

}  // namespace limpid::tools

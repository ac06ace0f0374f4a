#include "tools/common/child_processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <map>
#include <memory>

#include "base/error.h"
#include "tools/common/words.h"

namespace limpid::tools {
namespace {

Connection Pipe(size_t our_end) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) FailWithErrno("create a pipe (raise ulimit -n)");
  fcntl(ends[our_end], F_SETFL, O_NONBLOCK);
  return {Descriptor(ends[our_end]), Descriptor(ends[1 - our_end])};
}

}  // namespace

Connection Connection::FromChild() { return Pipe(0); }

Connection Connection::ToChild() { return Pipe(1); }

Connection Connection::BothWays() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    FailWithErrno("create a socket (raise ulimit -n)");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor Duplicate(const Descriptor& original) {
  Descriptor copy(fcntl(original.get(), F_DUPFD_CLOEXEC, 3));
  if (!copy.is_open()) FailWithErrno("copy a descriptor (raise ulimit -n)");
  return copy;
}

Subreaper::Subreaper(std::initializer_list<int> signals) {
  // Or a descriptor that is opened later would be taken for one of the three.
  for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, exit statuses are lost.
  sigset_t taken;
  sigemptyset(&taken);
  for (const int signal : signals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&taken, signal);  // As under nohup.
  }
  sigprocmask(SIG_BLOCK, &taken, &original_mask_);
  signals_ = Descriptor(signalfd(-1, &taken, SFD_NONBLOCK | SFD_CLOEXEC));
  if (!signals_.is_open()) FailWithErrno("take signals (raise ulimit -n)");
}

int Subreaper::TakeSignal() const {
  signalfd_siginfo info{};
  return read(signals_.get(), &info, sizeof info) == sizeof info ? static_cast<int>(info.ssi_signo)
                                                                 : 0;
}

void Subreaper::RestoreSignals() const { sigprocmask(SIG_SETMASK, &original_mask_, nullptr); }

void CloseWhatExecWould(int kept) {
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir("/proc/self/fd"), closedir);
  while (const dirent* entry = directory ? readdir(directory.get()) : nullptr) {
    const auto number = static_cast<int>(ParseInteger(entry->d_name).value_or(kept));
    if (number != kept && number != dirfd(directory.get()) && fcntl(number, F_GETFD) == FD_CLOEXEC)
      close(number);
  }
}

std::string OutputOf(std::span<const std::string> command,
                     std::span<const std::string> environment) {
  Connection pipe = Connection::FromChild();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, pipe.theirs.get(), stream);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), &actions, nullptr,
                                 ExecArray(command).data(), ExecArray(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    Fail("cannot run ", command[0], ": ", std::strerror(error),
         error == EAGAIN ? "; raise ulimit -u" : "");
  pipe.theirs.Close();
  fcntl(pipe.ours.get(), F_SETFL, 0);
  std::string output;
  std::array<char, 4096> block{};
  for (ssize_t length = 0; (length = read(pipe.ours.get(), block.data(), block.size())) > 0;)
    output.append(block.data(), length);
  waitpid(child, nullptr, 0);
  return output;
}

std::vector<pid_t> Descendants(pid_t ancestor) {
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
  std::vector<pid_t> found{ancestor};
  for (size_t i = 0; i < found.size(); ++i) {
    for (auto [child, end] = children.equal_range(found[i]); child != end; ++child)
      found.push_back(child->second);
  }
  found.erase(found.begin());
  return found;
}

}  // namespace limpid::tools

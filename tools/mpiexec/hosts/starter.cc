#include "tools/mpiexec/hosts/starter.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "job/ip_address.h"
#include "tools/agent/agent.h"
#include "tools/common/installation.h"
#include "tools/common/words.h"

namespace limpid::tools {
namespace {

constexpr size_t kMostCallers = 256;

// srun takes options from these. They are meant for the user's tasks, and would bind an agent, and
// so all its ranks, to one task's share, or put labels or files in the way of its stream.
constexpr auto kOptionsForTasks = std::to_array<std::string_view>(
    {"SLURM_CPU_BIND", "SLURM_MEM_BIND", "SLURM_GPU", "SLURM_CPUS_PER_", "SRUN_CPUS_PER_TASK",
     "SLURM_TRES_", "SLURM_NTASKS_PER_", "SLURM_THREADS_PER_CORE", "SLURM_HINT",
     "SLURM_DISTRIBUTION", "SLURM_EXACT", "SLURM_EXCLUSIVE", "SLURM_LABELIO", "SLURM_STD",
     "SRUN_INPUT", "SRUN_OUTPUT", "SRUN_ERROR", "SLURM_UNBUFFEREDIO", "SLURM_WAIT"});

Environment ShellEnvironment(Starter starter) {
  Environment environment;
  for (const std::string_view prefix : kOptionsForTasks) {
    if (starter == Starter::kSlurm) environment.UnsetAll(prefix);
  }
  return environment;
}

// Takes as long wherever the two differ.
bool IsSecret(std::string_view word) {
  const std::string secret = Environment().Get(kCallSecret);
  int difference = word.size() == secret.size() ? 0 : 1;
  for (size_t i = 0; i < std::min(word.size(), secret.size()); ++i)
    difference |= word[i] ^ secret[i];
  return difference == 0;
}

}  // namespace

AgentStarter::AgentStarter(const Options& options, const Allocation& allocation,
                           const Parameters& parameters, const Subreaper& subreaper)
    : options_(options), allocation_(allocation), parameters_(parameters), subreaper_(subreaper) {}

StartedAgent AgentStarter::Start(const std::string& host, int number) {
  const Starter starter = options_.starter.value_or(allocation_.starter);
  const bool is_here = IsThisHost(host) && (!options_.starter || starter == Starter::kFork);
  if (is_here || starter == Starter::kFork) return Fork(is_here);

  const std::vector<std::string> command = CommandFor(starter, host, number);
  const std::string shell = Environment().FindProgram(command[0]);
  if (shell.empty())
    Fail("cannot find ", command[0], ", which is to start the ranks there; see --launcher");
  Connection input = Connection::ToChild();
  Connection output = Connection::FromChild();
  Connection words = Connection::FromChild();
  const bool calls_back = starter == Starter::kPbs;
  const pid_t pid = fork();
  if (pid < 0) FailWithErrno("create a process (raise ulimit -u)");
  if (pid > 0) {
    return {pid, command[0], false,
            calls_back ? Link() : Link(std::move(output.ours), std::move(input.ours)),
            std::move(words.ours)};
  }
  setsid();  // The terminal's signals are for the launcher, which ends the job in good order.
  dup2(input.theirs.get(), STDIN_FILENO);
  dup2(calls_back ? words.theirs.get() : output.theirs.get(), STDOUT_FILENO);
  dup2(words.theirs.get(), STDERR_FILENO);
  subreaper_.RestoreSignals();
  const std::vector<std::string> variables = ShellEnvironment(starter).Entries();
  execve(shell.c_str(), ExecArray(command).data(), ExecArray(variables).data());
  PrintDiagnostic(Cat("cannot run ", shell, ": ", std::strerror(errno), "\n"));
  _exit(126);
}

StartedAgent AgentStarter::Fork(bool is_beside) const {
  Connection line = Connection::BothWays();
  const pid_t pid = fork();
  if (pid < 0) FailWithErrno("create a process (raise ulimit -u)");
  if (pid > 0) return {pid, "", is_beside, Link(Duplicate(line.ours), Duplicate(line.ours)), {}};
  // Other agents must see the launcher's end, so this one keeps none of its connections. What the
  // user gave the launcher stays, for the ranks.
  CloseWhatExecWould(line.theirs.get());
  subreaper_.RestoreSignals();
  prctl(PR_SET_NAME, "limpid-agent");
  try {
    Link link(Duplicate(line.theirs), Duplicate(line.theirs));
    _exit(Agent(std::move(link), is_beside).Run());
  } catch (const std::exception& error) {
    PrintDiagnostic(Cat(ToolName(), ": ", error.what(), "\n"));
  }
  _exit(1);
}

std::vector<std::string> AgentStarter::CommandFor(Starter starter, const std::string& host,
                                                  int number) {
  const std::string program =
      (options_.prefix.empty() ? InstallPrefix() : options_.prefix) + "/bin/mpiexec";
  if (starter == Starter::kSlurm) {
    std::vector<std::string> command{"srun",
                                     "--nodelist=" + host,
                                     "--nodes=1",
                                     "--ntasks=1",
                                     "--ntasks-per-node=1",
                                     "--overlap",
                                     "--whole",
                                     "--mpi=none",
                                     "--export=ALL",
                                     "--chdir=/",
                                     "--quiet"};
    if (allocation_.numbers.contains(host))
      command.push_back(Cat("--het-group=", allocation_.numbers.at(host)));
    command.insert(command.end(), {program, "--agent"});
    return command;
  }
  if (starter == Starter::kLsf) return {"blaunch", "-no-shell", host, program, "--agent"};
  if (starter == Starter::kFlux) {
    if (!allocation_.numbers.contains(host)) Fail("Flux has no such host; or use --launcher ssh");
    return {"flux", "exec", "-r", Cat(allocation_.numbers.at(host)), program, "--agent"};
  }
  if (starter == Starter::kGridEngine)
    return {"qrsh", "-inherit", "-noshell", host, program, "--agent"};
  if (starter == Starter::kPbs) {
    const auto line = std::ranges::find(allocation_.pbs_lines, host);
    if (line == allocation_.pbs_lines.end() || std::getenv(kCallSecret) == nullptr)
      Fail("pbsdsh needs that host in PBS_NODEFILE, and ", kCallSecret, "; or use --launcher ssh");
    return {"pbsdsh",
            "-n",
            Cat(line - allocation_.pbs_lines.begin()),
            "--",
            program,
            "--agent",
            Cat(number),
            ListenForCalls()};
  }
  const std::vector<std::string_view> words = Split(parameters_.Text(Parameter::kRemoteShell), ' ');
  if (words.empty()) Fail("the parameter plm_rsh_agent is empty");
  std::vector<std::string> command(words.begin(), words.end());
  // A question about a password or a host key would never be answered.
  if (command[0] == "ssh" || command[0].ends_with("/ssh"))
    command.insert(command.end(), {"-T", "-x", "-o", "BatchMode=yes"});
  command.insert(command.end(), {host, ShellLine({&program, 1}), "--agent"});
  return command;
}

std::string AgentStarter::ListenForCalls() {
  if (!listeners_.empty()) return addresses_;
  for (IpAddress address : ChooseAddresses(parameters_, true)) {
    Descriptor listener = ListenAt(address, parameters_);
    if (!listener.is_open()) continue;
    listeners_.push_back(std::move(listener));
    const int port = std::exchange(address.port, 0);
    addresses_ += Cat(address.Describe(), ":", port, ",");
  }
  if (listeners_.empty()) FailWithErrno("listen for the agents");
  return addresses_;
}

std::vector<pollfd> AgentStarter::CallEvents() const {
  std::vector<pollfd> events;
  events.reserve(listeners_.size() + callers_.size());
  for (const Descriptor& listener : listeners_) events.push_back({listener.get(), POLLIN, 0});
  for (const Link& caller : callers_) events.push_back(caller.InputEvents());
  return events;
}

std::vector<std::pair<int, Link>> AgentStarter::TakeCalls() {
  for (const Descriptor& listener : listeners_) {
    const Descriptor socket(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!socket.is_open()) continue;
    if (callers_.size() == kMostCallers) callers_.erase(callers_.begin());
    callers_.emplace_back(Duplicate(socket), Duplicate(socket));
  }
  std::vector<std::pair<int, Link>> calls;
  for (Link& caller : callers_) {
    try {
      const bool is_there = caller.Receive();
      const std::optional<std::string> line = caller.TakeLine();
      if (is_there && !line) continue;
      const std::string text = line.value_or("");
      const std::vector<std::string_view> words = Split(text, ' ');
      if (words.size() == 3 && words[0] == kCallWord && IsSecret(words[2]))
        calls.emplace_back(ParseInteger(words[1]).value_or(-1), std::exchange(caller, {}));
    } catch (const Failure&) {
      caller.Close();  // It is no agent.
    }
    caller.Close();
  }
  std::erase_if(callers_, [](const Link& caller) { return !caller.is_open(); });
  return calls;
}

}  // namespace limpid::tools

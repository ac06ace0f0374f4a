#include "tools/agent/processes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstring>

#include "base/error.h"
#include "job/last_words.h"
#include "job/launch_protocol.h"
#include "tools/common/installation.h"
#include "tools/common/words.h"

namespace limpid::tools {

Spawner::Spawner(const Subreaper& subreaper)
    : subreaper_(subreaper), no_input_(open("/dev/null", O_RDONLY | O_CLOEXEC)) {
  if (!no_input_.is_open()) FailWithErrno("open /dev/null");
  getrlimit(RLIMIT_NOFILE, &original_file_limit_);
  // Batch systems and remote shells often leave these soft limits low.
  for (const auto resource : {RLIMIT_NOFILE, RLIMIT_MEMLOCK}) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(resource, &limit);
  }
}

RankProcess Spawner::Spawn(const Command& command, const Setup& setup) const {
  Connection pmi = Connection::BothWays();
  Connection output = Connection::FromChild();
  Connection errors = Connection::FromChild();
  Environment environment = command.environment;
  // Scripts and libraries look for those of Open MPI and of Hydra.
  for (const char* name : {launch::kRank, "OMPI_COMM_WORLD_RANK"})
    environment.Set(name, Cat(setup.rank));
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID"})
    environment.Set(name, Cat(setup.local_rank));
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"})
    environment.Set(name, Cat(setup.local_size));
  environment.Set("OMPI_COMM_WORLD_SIZE", environment.Get(launch::kSize));
  environment.Set("OMPI_COMM_WORLD_NODE_RANK", Cat(setup.index_on_host));
  std::vector<std::pair<const char*, int>> inherited{
      {launch::kPmiDescriptor, pmi.theirs.get()},
      {launch::kSharedMemoryDescriptor, setup.shared_memory.get()},
      {launch::kLifelineDescriptor, lifeline_.theirs.get()}};
  Descriptor trace;
  if (command.records_fragments) {
    trace = Descriptor(memfd_create("trace", MFD_CLOEXEC));
    if (!trace.is_open()) FailWithErrno("create a file for the trace (raise ulimit -n)");
    inherited.emplace_back(launch::kTraceDescriptor, trace.get());
  }
  Connection valgrind = command.starts_valgrind ? Connection::BothWays() : Connection();
  if (command.starts_valgrind)
    inherited.emplace_back(launch::kValgrindSocket, valgrind.theirs.get());
  for (const auto& [variable, descriptor] : inherited) environment.Set(variable, Cat(descriptor));
  const std::vector<std::string> variables = environment.Entries();

  const Binder::Processors processors = setup.binder.For(setup.index_on_host, setup.cores);

  const pid_t agent = getpid();
  const pid_t pid = fork();
  if (pid < 0) FailWithErrno("create a process (raise ulimit -u)");
  if (pid > 0)
    return {setup.number,           pid,
            std::move(output.ours), std::move(errors.ours),
            std::move(pmi.ours),    std::move(valgrind.ours),
            std::move(trace)};

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != agent) _exit(1);
  dup2(setup.input < 0 ? no_input_.get() : setup.input, STDIN_FILENO);
  dup2(output.theirs.get(), STDOUT_FILENO);
  dup2(errors.theirs.get(), STDERR_FILENO);
  for (const auto& [variable, descriptor] : inherited) fcntl(descriptor, F_SETFD, 0);

  subreaper_.RestoreSignals();
  if (static_cast<rlim_t>(pmi.theirs.get()) < original_file_limit_.rlim_cur / 2) {
    setrlimit(RLIMIT_NOFILE, &original_file_limit_);  // Valgrind takes the numbers near the limit.
  }
  const char* step = "bind";
  if (setup.binder.Bind(processors) &&
      (command.directory.empty() || chdir(command.directory.c_str()) == 0)) {
    step = "run";
    execvpe(command.executable.c_str(), ExecArray(command.words).data(),
            ExecArray(variables).data());
  }
  const std::string cause =
      Cat("cannot ", step, " ", command.executable, ": ", std::strerror(errno));
  WriteAll(pmi.theirs.get(),
           Cat("cmd=", kFatalCommand, " status=126 cause=", PercentEncoded(cause), "\n"));
  _exit(126);
}

}  // namespace limpid::tools

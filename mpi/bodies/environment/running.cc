#include "mpi/bodies/environment/running.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/clock.h"
#include "btl/debug/instruments.h"
#include "diag/crash.h"
#include "job/last_words.h"
#include "job/launch_protocol.h"
#include "mpi/api/call.h"
#include "mpi/api/info.h"
#include "mpi/datatype/predefined.h"
#include "mpi/p2p/operations.h"
#include "mpi/p2p/request.h"
#include "mpi/tool/control_variables.h"

namespace limpid::api {

using namespace mpi;

namespace {

constexpr std::pair<int, std::string_view> kThreadLevels[] = {
    {MPI_THREAD_SINGLE, "MPI_THREAD_SINGLE"},
    {MPI_THREAD_FUNNELED, "MPI_THREAD_FUNNELED"},
    {MPI_THREAD_SERIALIZED, "MPI_THREAD_SERIALIZED"},
    {MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE"}};

int users = 0;

// A session may follow MPI_Finalize, so only the end of the process ends the runtime.
struct AtExit : Pinned {
  ~AtExit() {
    if (owner != getpid()) return;
    if (users != 0) {
      events::exiting_while_running();
      const Job& job = runtime().job;
      if (job.size() > 1 && !job.has_own_launcher()) Die("it exited without calling MPI_Finalize");
      return;
    }
    const std::unique_ptr<Runtime> state(std::exchange(Runtime::instance, nullptr));
    try {
      // A rank that still connects to this one could not tell its end from a failure.
      if (!has_met_everyone && state->network.connects_ranks()) state->job.Barrier();
      state->job.Finalize(true);
    } catch (const Failure& failure) {
      Die(failure.what());
    }
  }

  pid_t owner = 0;  // Not a forked child.
  bool has_met_everyone = false;
} at_exit;

// A checked run with the wrong library would pass for a clean one.
void RequireWantedBuild() {
  const char* wanted = std::getenv(launch::kWantedBuild);
  if (wanted != nullptr && wanted != kBuildName) {
    Fail("mpiexec chose the ", wanted, " library, but this program loaded the ", kBuildName,
         " one. It probably has an RPATH and is started by a script; name the program itself on ",
         "mpiexec's command line, or link it with Limpid's mpicc");
  }
}

void WarnIfValgrindIsBlind() {
  const char* preload = std::getenv("LD_PRELOAD");
  if (kChecked || preload == nullptr || runtime().job.size() == 1 || runtime().job.rank() != 0)
    return;
  if (std::string_view(preload).find("vgpreload_memcheck") != std::string_view::npos) {
    PrintDiagnostic(
        "limpid: warning: Valgrind cannot see through the optimized library, and may "
        "report falsely; add --check to mpiexec\n");
  }
}

// The launcher reads a pipe, which stdio would buffer in blocks, to be lost if the job is ended.
void BufferOutputByLine() {
  struct stat output{};
  if (runtime().job.launcher_process() != 0 && fstat(STDOUT_FILENO, &output) == 0 &&
      S_ISFIFO(output.st_mode)) {
    std::fflush(stdout);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
  }
}

void DescribeEnvironment() {
  MPI_Info handle = MPI_INFO_NULL;
  Info_create_env(0, nullptr, handle);
  for (const auto& [key, value] : Find<Info>(handle)->entries()) {
    Find<Info>(MPI_INFO_ENV)->Set(key, value);
  }
  Find<Info>(MPI_INFO_ENV)->Set("thread_level", ThreadLevelName(runtime().thread_level));
  Info_free(handle);
}

// Buffered and freed sends may still need this process.
void FinishSending(bool job_has_met) {
  Runtime& state = runtime();
  const auto receivers = [&] {
    std::vector<int> peers = state.sender.PeersWithOffers();
    std::erase_if(peers, [&](int peer) {
      return peer == state.job.rank() || (job_has_met && peer < state.job.size()) ||
             state.network.IsGone(peer);
    });
    return peers;
  };
  WaitUntil([&] { return receivers().empty(); },
            [&](WaitState& wait) {
              wait.purpose = "for its messages to be received";
              for (const int peer : receivers()) wait.needs.push_back({peer});
            });
  // Nothing rings the doorbell when another host confirms what it was sent.
  int64_t patience = kMillisecond;
  while (!state.progress.Wait([&] { return state.network.TakeLeave(); }, Now() + patience))
    patience = std::min(2 * patience, 100 * kMillisecond);
}

}  // namespace

std::string_view ThreadLevelName(int level) {
  const auto* found =
      std::ranges::find(kThreadLevels, level, &std::pair<int, std::string_view>::first);
  if (found == std::end(kThreadLevels))
    RaiseArgument(MPI_ERR_ARG, "required", "is ", level, ", which is no thread level");
  return found->second;
}

int ThreadLevelNamed(std::string_view name) {
  const auto* found =
      std::ranges::find(kThreadLevels, name, &std::pair<int, std::string_view>::second);
  if (found == std::end(kThreadLevels))
    Raise(MPI_ERR_INFO_VALUE, "thread_level is '", name, "', which is no thread level");
  return found->first;
}

void StartUsing(int thread_level) {
  if (Runtime::instance == nullptr) {
    ReportCrashes();
    try {
      RequireWantedBuild();
      Runtime::instance = new Runtime(tool::WrittenSettings());
    } catch (const Failure& failure) {
      Die(failure.what());  // The other ranks wait for this one, so no error handler could help.
    }
    at_exit.owner = getpid();
    BufferOutputByLine();
    WarnIfValgrindIsBlind();
  }
  Runtime& state = runtime();
  state.thread_level = std::max(state.thread_level, thread_level);
  if (state.thread_level == MPI_THREAD_MULTIPLE) {
    state.progress.AdmitThreads();
  } else if (!kChecked && users == 0 && tool_interface_users == 0) {
    // The debug build must bear threads that break their level, to report them.
    LibraryLock::Disable();
  }
  if (users++ != 0) return;
  state.job.Resume();
  events::library_started();
  CreatePredefinedDatatypes();
  Op::CreatePredefined();
  Predefine(MPI_GROUP_EMPTY, *Make<Group>(std::vector<int>(), nullptr));
  DescribeEnvironment();
  Runtime::is_running = true;
}

void StopUsing(bool job_has_met) {
  Runtime& state = runtime();
  at_exit.has_met_everyone = at_exit.has_met_everyone || job_has_met;
  if (users == 1) FinishSending(job_has_met);
  if (users == 1) state.progress.StopHelper();
  if (--users != 0) return;  // Another thread may have begun a session during those waits.
  Runtime::is_running = false;
  events::library_stopping();
  Request::handles.Clear();
  MatchedMessage::handles.Clear();
  state.StopServices();
  Communicator::handles.Clear();
  Group::handles.Clear();
  Op::handles.Clear();
  DestroyDatatypes();
  Keyval::handles.Clear();
  events::leaving_job();
  if constexpr (kChecked) {
    if (btl::SerialScheduler* scheduler = btl::Instruments::Get().scheduler.get())
      scheduler->Leave();
  }
  state.job.Finalize(job_has_met);
}

}  // namespace limpid::api

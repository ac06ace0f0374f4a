#include <dirent.h>

#include "base/clock.h"
#include "memchecker/reporting.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {
namespace {

// Under MPI_THREAD_MULTIPLE another thread may yet end this one's wait.
bool MayHaveOtherCallers() {
  if (runtime().thread_level != MPI_THREAD_MULTIPLE) return false;
  const std::unique_ptr<DIR, int (*)(DIR*)> tasks(opendir("/proc/self/task"), closedir);
  int threads = 0;
  while (const dirent* entry = tasks ? readdir(tasks.get()) : nullptr)
    threads += entry->d_name[0] == '.' ? 0 : 1;
  return threads != (runtime().progress.has_helper() ? 2 : 1);
}

void Publish(int64_t began, FunctionRef<void(WaitState&)> describe) {
  Runtime& state = runtime();
  WaitState wait;
  wait.site = memchecker::Here();
  wait.began = began;
  wait.observed = Now();
  describe(wait);
  if (state.network.has_unsent() || MayHaveOtherCallers()) {
    wait.needs.clear();
    wait.wanted_locks.clear();
  }
  for (int peer = 0; peer < state.job.size(); ++peer) {
    if (btl::Endpoint* endpoint = state.network.FindEndpoint(peer)) {
      wait.traffic.push_back({peer, endpoint->traffic->sent, endpoint->traffic->received});
    }
  }
  check::Checker::Get().participants.ForEach(
      [&](const check::Participant& participant) { participant.DescribeLocks(wait); });
  wait.queues = state.receiver.matcher().DescribeQueues();
  state.job.Tell(wait.Encode());
}

}  // namespace

void WaitAndTellLauncher(FunctionRef<bool()> done, FunctionRef<void(WaitState&)> describe) {
  constexpr int64_t kLeastInterval = 100 * kMillisecond;
  int64_t began = 0;
  int64_t told = 0;
  runtime().progress.Wait(done, btl::Progress::kNoDeadline, [&] {
    if (!runtime().job.has_own_launcher() || Now() - told < kLeastInterval) return;
    told = Now();
    if (began == 0) began = told;
    Publish(began, describe);
  });
}

}  // namespace limpid::mpi

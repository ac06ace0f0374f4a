#include <dirent.h>

#include <algorithm>
#include <set>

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
  return threads != 1 + BackgroundThread::count();
}

// A collective that goes on in the background may be what frees the others, so a wait counts as
// stuck only while those are too. What a process of another job does is not known.
void WeakenNeeds(WaitState& wait) {
  std::vector<int> others;
  check::Checker::Get().background.ForEach(
      [&](const check::Participant& participant) { participant.AddBackgroundPeers(others); });
  const std::set<int> distinct(others.begin(), others.end());
  for (std::vector<int>& need : wait.needs)
    need.insert(need.end(), distinct.begin(), distinct.end());
  if (!distinct.empty()) wait.wanted_locks.clear();
  std::erase_if(wait.needs, [](const std::vector<int>& need) {
    return std::ranges::any_of(need, [](int process) { return process >= runtime().job.size(); });
  });
}

void Publish(int64_t began, FunctionRef<void(WaitState&)> describe) {
  Runtime& state = runtime();
  WaitState wait;
  wait.site = memchecker::Here();
  wait.began = began;
  wait.observed = Now();
  describe(wait);
  WeakenNeeds(wait);
  if (state.network.has_unsent() || MayHaveOtherCallers()) {
    wait.needs.clear();
    wait.wanted_locks.clear();
  }
  for (int peer = 0; peer < state.job.size(); ++peer) {
    if (btl::Endpoint* endpoint = state.network.FindEndpoint(peer)) {
      wait.traffic.push_back({peer, endpoint->fragments_sent(), *endpoint->fragments_received});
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

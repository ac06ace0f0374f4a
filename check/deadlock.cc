// Tells the launcher what a long wait needs. tools/mpiexec/checking/wait_graph.h has the proof.

#include <dirent.h>

#include <algorithm>
#include <set>

#include "base/clock.h"
#include "check/collective_run.h"
#include "check/per_runtime.h"
#include "diag/debug/reporter.h"
#include "osc/window.h"

namespace limpid::check {
namespace {

using namespace mpi;

struct Background {
  explicit Background(const Runtime& /*runtime*/) {}

  List<CollectiveRun> runs;  // Those that go on while the program is in other calls.
};

struct HeldLocks {
  std::map<int, WaitState::Lock> by_target;
};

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
  std::set<int> others;
  PerRuntime<Background>::Get().runs.ForEach([&](const CollectiveRun& run) {
    WaitState state;
    run.schedule.DescribeWait(state);
    for (const std::vector<int>& need : state.needs) others.insert(need.front());
  });
  for (std::vector<int>& need : wait.needs) need.insert(need.end(), others.begin(), others.end());
  if (!others.empty()) wait.wanted_locks.clear();
  std::erase_if(wait.needs, [](const std::vector<int>& need) {
    return std::ranges::any_of(need, [](int process) { return process >= runtime().job.size(); });
  });
}

void Publish(int64_t began, FunctionRef<void(WaitState&)> describe) {
  Runtime& state = runtime();
  if (!state.job.has_own_launcher()) return;
  WaitState wait;
  wait.stack = CurrentStack();
  wait.began = began;
  wait.observed = Now();
  describe(wait);
  WeakenNeeds(wait);
  if (state.network.has_unsent() || MayHaveOtherCallers()) {
    wait.needs.clear();
    wait.wanted_locks.clear();
  }
  for (int peer = 0; peer < state.job.size(); ++peer) {
    if (btl::Endpoint* endpoint = state.network.FindEndpoint(peer))
      wait.traffic.push_back({peer, endpoint->fragments_sent(), *endpoint->fragments_received});
  }
  for (Object* window : osc::Window::handles.Published()) {
    auto& held = static_cast<osc::Window*>(window)->exposure().annex->Get<HeldLocks>();
    for (const auto& [target, lock] : held.by_target) wait.held_locks.push_back(lock);
  }
  wait.posted_receives = state.receiver.matcher().DescribePosted();
  wait.unreceived_messages = state.receiver.matcher().DescribeUnexpected();
  state.job.Tell(wait.Encode());
}

[[gnu::constructor]] void Subscribe() {
  events::runtime_created.Subscribe(PerRuntime<Background>::Create);
  events::wait_lasts.Subscribe(Publish);
  events::run_starting.Subscribe([](Schedule& schedule) {
    if (schedule.duration() != Duration::kPending) return;
    RunOf(schedule).in_background.Unlink();
    PerRuntime<Background>::Get().runs.PushBack(RunOf(schedule).in_background);
  });
  events::run_delivered.Subscribe(
      [](Schedule& schedule, bool) { RunOf(schedule).in_background.Unlink(); });
  osc::events::lock_acquired.Subscribe([](osc::Window& win, int target, osc::LockType type) {
    win.exposure().annex->Get<HeldLocks>().by_target[target] = win.NameLock(target, type);
  });
  osc::events::lock_releasing.Subscribe([](osc::Window& win, int target, osc::LockType) {
    win.exposure().annex->Get<HeldLocks>().by_target.erase(target);
  });
}

}  // namespace
}  // namespace limpid::check

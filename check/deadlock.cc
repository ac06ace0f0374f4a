// Tells the launcher what a long wait needs. tools/mpiexec/checking/wait_graph.h has the proof.

#include "check/deadlock.h"

#include <algorithm>
#include <set>

#include "base/clock.h"
#include "check/collective_run.h"
#include "check/per_runtime.h"
#include "check/sleeping_threads.h"
#include "diag/debug/reporter.h"
#include "osc/window.h"

namespace limpid::check {
namespace {

using namespace mpi;

// A thread's latest word. A wait still holds if no fragment has moved and no call has ended since.
struct Waiter {
  WaitState wait;
  int64_t traffic;
  int64_t calls_left;
};

struct Background {
  explicit Background(const Runtime& /*runtime*/) {}

  SleepingThreads sleepers;
  std::map<pid_t, Waiter> waiters;
  int64_t calls_left = 0;    // Less the polls that failed.
  List<CollectiveRun> runs;  // Those that go on while the program is in other calls.
};

struct HeldLocks {
  std::map<int, osc::LockType> by_target;
};

// Under MPI_THREAD_MULTIPLE the rank goes on if any of its threads does. Returns false if one may.
bool JoinOtherThreads(WaitState& wait) {
  constexpr int64_t kFresh = kSecond;
  Background& all = PerRuntime<Background>::Get();
  const int64_t traffic = TotalTraffic();
  all.waiters.insert_or_assign(ThisThread(), Waiter{wait, traffic, all.calls_left});
  std::erase_if(all.waiters, [&](const auto& entry) {
    const Waiter& waiter = entry.second;

    return waiter.traffic != traffic || wait.observed - waiter.wait.observed > kFresh ||
           (waiter.calls_left < all.calls_left && !waiter.wait.is_polling);
  });
  std::set<pid_t> threads;
  std::set<int> awaited;
  bool knows_needs = true;
  for (const auto& [thread, waiter] : all.waiters) {
    threads.insert(thread);
    knows_needs = knows_needs && !waiter.wait.needs.empty();
    for (const std::vector<int>& need : waiter.wait.needs) awaited.insert(need.begin(), need.end());
    wait.began = std::max(wait.began, waiter.wait.began);
    wait.is_polling = wait.is_polling || waiter.wait.is_polling;
    if (thread != ThisThread())
      wait.other_threads.push_back({waiter.wait.stack, waiter.wait.purpose});
  }
  const std::optional<int64_t> since = all.sleepers.AllOthersSince(threads);
  if (!since || (threads.size() > 1 && !knows_needs)) return false;
  wait.began = std::max(wait.began, *since);
  if (threads.size() > 1) wait.needs = {{awaited.begin(), awaited.end()}};
  return true;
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

void OnWait(int64_t began, FunctionRef<void(WaitState&)> describe) {
  if (!runtime().job.has_own_launcher()) return;
  WaitState wait;
  wait.began = began;
  describe(wait);
  PublishWait(std::move(wait));
}

[[gnu::constructor]] void Subscribe() {
  events::runtime_created.Subscribe(PerRuntime<Background>::Create);
  events::wait_lasts.Subscribe(OnWait);
  events::call_left.Subscribe([] {
    if (Runtime::instance != nullptr) ++PerRuntime<Background>::Get().calls_left;
  });
  events::poll_failed.Subscribe(
      [](FunctionRef<void(WaitState&)>) { --PerRuntime<Background>::Get().calls_left; });
  events::run_starting.Subscribe([](Schedule& schedule) {
    if (schedule.duration() != Duration::kPending) return;
    RunOf(schedule).in_background.Unlink();
    PerRuntime<Background>::Get().runs.PushBack(RunOf(schedule).in_background);
  });
  events::run_delivered.Subscribe(
      [](Schedule& schedule, bool) { RunOf(schedule).in_background.Unlink(); });
  osc::events::lock_acquired.Subscribe([](osc::Window& win, int target, osc::LockType type) {
    win.exposure().annex->Get<HeldLocks>().by_target[target] = type;
  });
  osc::events::lock_releasing.Subscribe([](osc::Window& win, int target, osc::LockType) {
    win.exposure().annex->Get<HeldLocks>().by_target.erase(target);
  });
}

}  // namespace

int64_t TotalTraffic() {
  int64_t total = 0;
  for (int peer = 0; peer < runtime().job.size(); ++peer) {
    if (btl::Endpoint* endpoint = runtime().network.FindEndpoint(peer))
      total += endpoint->fragments_sent() + *endpoint->fragments_received;
  }
  return total;
}

void PublishWait(WaitState wait) {
  Runtime& state = runtime();
  wait.stack = CurrentStack();
  wait.observed = Now();
  WeakenNeeds(wait);
  const bool is_whole_rank = state.thread_level != MPI_THREAD_MULTIPLE || JoinOtherThreads(wait);
  if (state.network.has_unsent() || !is_whole_rank) {
    wait.needs.clear();
    wait.wanted_locks.clear();
  }
  for (int peer = 0; peer < state.job.size(); ++peer) {
    if (btl::Endpoint* endpoint = state.network.FindEndpoint(peer))
      wait.traffic.push_back({peer, endpoint->fragments_sent(), *endpoint->fragments_received});
  }
  for (Object* window : osc::Window::handles.Published()) {
    auto& win = *static_cast<osc::Window*>(window);
    for (const auto& [target, type] : win.exposure().annex->Get<HeldLocks>().by_target)
      wait.held_locks.push_back(win.NameLock(target, type));
  }
  wait.posted_receives = state.receiver.matcher().DescribePosted();
  wait.unreceived_messages = state.receiver.matcher().DescribeUnexpected();
  wait_publishing(wait);
  state.job.Tell(wait.Encode());
}

}  // namespace limpid::check

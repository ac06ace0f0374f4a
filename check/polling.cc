// A thread that does nothing but poll, while no fragment comes or goes, waits as surely as one in
// MPI_Wait. It may give up, though, so the launcher only warns.

#include <ctime>
#include <map>
#include <set>

#include "base/clock.h"
#include "check/deadlock.h"
#include "check/per_runtime.h"
#include "memchecker/watching.h"

namespace limpid::check {
namespace {

using namespace mpi;

// An interval is judged when it is over.
struct Poller {
  int64_t interval_began = 0;
  int64_t processor_time = 0;
  int64_t traffic = -1;
  int64_t polls = 0;
  int64_t quiet_since = 0;  // 0 unless the last interval was quiet. Then the rest is gathered.
  WaitState wait;
  std::set<int> awaited;
  bool knows_needs = true;
};

struct Pollers {
  explicit Pollers(const Runtime& /*runtime*/) {}

  std::map<pthread_t, Poller> by_thread;
};

int64_t ProcessorTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

// Any one of its polls may let the thread go on.
void Gather(Poller& poller, FunctionRef<void(WaitState&)> describe) {
  poller.wait = {};
  describe(poller.wait);
  poller.knows_needs = poller.knows_needs && !poller.wait.needs.empty();
  for (const std::vector<int>& need : poller.wait.needs)
    poller.awaited.insert(need.begin(), need.end());
}

void OnFailedPoll(FunctionRef<void(WaitState&)> describe) {
  constexpr int64_t kInterval = 200 * kMillisecond;
  if (!runtime().job.has_own_launcher()) return;
  Poller& poller = PerRuntime<Pollers>::Get().by_thread[pthread_self()];
  ++poller.polls;
  if (poller.quiet_since != 0) Gather(poller, describe);
  const int64_t now = Now();
  if (now - poller.interval_began < kInterval) return;

  // More than this between two polls is work.
  const bool is_slow = memchecker::Tracking() || memchecker::Watching();
  const int64_t most = (is_slow ? 2000 : 100) * kMicrosecond;
  Poller next{now, ProcessorTime(), TotalTraffic(), 0, 0, {}, {}};
  if (next.traffic == poller.traffic &&
      next.processor_time - poller.processor_time < most * poller.polls) {
    next.quiet_since = poller.quiet_since != 0 ? poller.quiet_since : poller.interval_began;
    if (poller.quiet_since != 0 && poller.knows_needs) {
      poller.wait.began = poller.quiet_since;
      poller.wait.is_polling = true;
      poller.wait.needs = {{poller.awaited.begin(), poller.awaited.end()}};
      PublishWait(std::move(poller.wait));
    }
  }
  poller = std::move(next);
}

[[gnu::constructor]] void Subscribe() { events::poll_failed.Subscribe(OnFailedPoll); }

}  // namespace
}  // namespace limpid::check

#include "btl/progress.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>

#include "base/clock.h"
#include "base/library_lock.h"
#include "base/processor.h"
#include "btl/debug/instruments.h"
#include "btl/sm/assist_request.h"
#include "diag/call_site.h"
#include "memchecker/watching.h"

namespace limpid::btl {
namespace {

bool IsSimulating() {
  if constexpr (kChecked) return Instruments::Get().is_simulating();
  return false;
}

// No clock may decide anything in a simulation.
bool IsPast(int64_t deadline, int64_t polls) {
  constexpr int64_t kSimulatedPatience = 64;
  return IsSimulating() ? polls > kSimulatedPatience : Now() > deadline;
}

[[gnu::hot]] void Yield() {
  const Unlocked unlocked;
  sched_yield();
}

// An idle processor of a virtual machine can take milliseconds to wake. If its waker were asleep by
// then, the two would go on waking each other at that pace.
bool IsPeerStillWaking() {
  return !memchecker::Tracking() && !memchecker::Watching() &&
         Doorbell::IsLastWokenStillAsleep(20 * kMillisecond);
}

// The moment that a ringer without a fence needs.
void LetStoresArrive() {
  for (const int64_t end = Now() + kMicrosecond; Now() < end;) Relax();
}

}  // namespace

Progress::Progress(Network& network, const Job& job, const Parameters& parameters)
    : network_(network),
      job_(job),
      slot_(network.node().slot(job.rank())),
      processor_(network.node().claims()) {
  const std::string& setting = parameters.Text(Parameter::kYieldWhenIdle);
  const bool crowded = setting == "auto" ? network.node().is_oversubscribed() : setting == "true";
  // Spinning lasts some tens of microseconds, and yielding on a free core under a millisecond.
  // Under Memcheck an answer is slow to come and each poll is dear, so sleeping is cheapest.
  const bool is_slow = memchecker::Tracking() || memchecker::Watching();
  spins_ = crowded || is_slow ? 0 : 1000;
  yields_ = is_slow ? 4 : crowded ? 100 : 1000;
  // Far more than a turn of each rank on this core.
  slow_yield_ = (400 + 100 * network.node().ranks_per_processor()) * kMicrosecond;
  Doorbell::ForgetLastWoken();
  KeepApart();
  if (const sm::Node& node = network.node(); node.is_oversubscribed() && !is_slow)
    sm::JoinNeighbours(node.SeatOf(node.rank()), node.size());
}

Progress::~Progress() {
  StopHelper();
  LibraryLock::set_waiters_bell(nullptr);
}

[[gnu::hot]] bool Progress::Wait(FunctionRef<bool()> done, int64_t deadline,
                                 FunctionRef<void()> still_waiting) {
  constexpr int kMostPersistence = 16;
  constexpr int kSpinsUntilCalling = kChecked ? 768 : 128;  // Longer than a peer's short call.
  constexpr int kSpinsWithoutPause = 32;                    // A pause takes longer than a poll.
  ++waiting_threads_;
  slot_.mailbox.is_idle.store(true, std::memory_order_relaxed);
  const Attendance attendance(*this);
  bool finished = false;
  int idle = 0;
  int64_t polls = 0;
  Doorbell::Ticket ticket = 0;
  int spins = Spins();
  const int yields = yields_ * persistence_;
  int sleeps = 0;
  while (true) {
    // In a simulation, a sleeper would keep its turn.
    if (Poll() || Assist() || IsSimulating()) {
      idle = 0;
      LibraryLock::WakeOtherThreads();
    }
    finished = done();
    if (finished || (deadline != kNoDeadline && IsPast(deadline, ++polls))) break;
    if (has_threads_ && LibraryLock::is_disputed()) spins = 0;
    const int overdue = idle++ - spins - yields;
    if (idle == kSpinsUntilCalling || overdue >= -yields) network_.CallHelpers();
    if (overdue < -yields) {
      if (idle > kSpinsWithoutPause) Relax();
    } else if (overdue < 0) {
      if (overdue == -yields) KeepApart();
      if (!TryToYield()) {
        idle = spins + yields;
      } else if (overdue == -1 && IsPeerStillWaking()) {
        idle = spins;
      }
    } else if (overdue % 2 == 0) {
      ticket = slot_.bell.Arm();
      LetStoresArrive();
    } else {
      if (overdue != 1) still_waiting();
      Sleep(ticket, overdue == 1, deadline);
      ++sleeps;
    }
  }
  slot_.mailbox.is_idle.store(false, std::memory_order_relaxed);
  // A short sleep has cost more than it saved, and on a busy host far more.
  if (sleeps != 0 && spins != 0)
    persistence_ = sleeps == 1 ? std::min(2 * persistence_, kMostPersistence) : 1;
  --waiting_threads_;
  return finished;
}

// Unless other processes compete for the cores: then the kernel knows best where there is room.
void Progress::KeepApart() {
  if (Spins() != 0 && Now() >= no_yielding_until_) processor_.Settle();
}

// Beside a process that computes, a yield costs a time slice, whereas a sleeper is woken at once.
[[gnu::hot]] bool Progress::TryToYield() {
  constexpr int64_t kAbstinence = 100 * kMillisecond;
  constexpr int kMemory = 8;
  constexpr unsigned kYieldsPerSample = 8;
  const int64_t suspicious = slow_yield_ / 4;
  if (typical_yield_ < suspicious && ++yields_so_far_ % kYieldsPerSample != 0) {
    Yield();
    return true;
  }
  const int64_t start = Now();
  if (start < no_yielding_until_ && !IsSimulating()) return false;
  Yield();
  const int64_t end = Now();
  typical_yield_ += (std::min(end - start, 3 * slow_yield_) - typical_yield_) / kMemory;
  if (typical_yield_ > slow_yield_) {
    typical_yield_ = suspicious;
    // A virtual machine's host also makes yields slow, but then nothing else has run here.
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    if (std::exchange(switches_, usage.ru_nivcsw) + 1 < usage.ru_nivcsw)
      no_yielding_until_ = end + kAbstinence;
  }
  return true;
}

bool Progress::AdvanceTasks() {
  while (Task* task = ready_.front()) {
    task->ready_link_.Unlink();
    task->Advance();
  }
  return true;
}

void Progress::AdmitThreads() {
  LibraryLock::Enable();
  LibraryLock::set_waiters_bell(&slot_.bell);
  has_threads_ = true;
}

void Progress::Sleep(Doorbell::Ticket ticket, bool first_time, int64_t deadline) {
  int64_t milliseconds = first_time ? 20 : kChecked ? 200 : 1000;
  if (deadline != kNoDeadline) {
    milliseconds = std::clamp<int64_t>((deadline - Now()) / kMillisecond + 1, 0, milliseconds);
  }
  if (!first_time) job_.RequireLauncher();
  network_.PrepareToSleep();
  processor_.Leave();
  slot_.mailbox.is_polled.store(false, std::memory_order_relaxed);
  {
    const Unlocked unlocked;
    slot_.bell.Sleep(ticket, static_cast<int>(milliseconds));
  }
  KeepApart();
}

void Progress::PollPolitely() {
  constexpr int kIdlePollsPerYield = 8;
  constexpr int kCallsPerPoll = 32;
  const bool shares_core = Spins() == 0;
  calls_until_poll_ = shares_core ? 1 : kCallsPerPoll;
  network_.CallHelpers();
  if (Poll() || Assist()) {
    idle_polls_ = 0;
  } else if (shares_core && ++idle_polls_ == kIdlePollsPerYield) {
    idle_polls_ = 0;
    Yield();
  }
}

// While this thread waited, senders did not wake the helper.
void Progress::HandOverToHelper() {
  constexpr int kLastPolls = 16;
  slot_.attended.store(false);
  network_.PrepareToSleep();
  std::atomic_thread_fence(std::memory_order_seq_cst);
  for (int poll = 0; poll < kLastPolls; ++poll) {
    if (network_.Poll() == 0) return;
  }
  slot_.helper_bell.Ring();
}

void Progress::StartHelper() {
  if (helper_ || IsSimulating()) return;
  LibraryLock::Enable();
  stopping_ = false;
  const auto run = [](void* progress) -> void* {
    static_cast<Progress*>(progress)->RunHelper();
    return nullptr;
  };
  helper_.emplace(run, this);
}

void Progress::StopHelper() {
  if (!helper_) return;
  stopping_ = true;
  slot_.helper_bell.Ring();
  const Unlocked unlocked;
  helper_.reset();
}

void Progress::RunHelper() {
  constexpr int kSleepMilliseconds = 250;  // Covers a ring that missed the Arm.
  current_call = {"progress", nullptr, nullptr};
  LibraryLock::Acquire();
  while (!stopping_) {
    const Doorbell::Ticket ticket = slot_.helper_bell.Arm();
    const bool busy = network_.Poll() != 0;
    network_.CallHelpers();
    if (busy) slot_.bell.Ring();  // The main thread may be asleep, waiting for what just came.
    network_.PrepareToSleep();
    const Unlocked unlocked;
    if (!busy) slot_.helper_bell.Sleep(ticket, kSleepMilliseconds);
  }
  LibraryLock::Release();
}

}  // namespace limpid::btl

#pragma once

#include <atomic>
#include <cstdint>

namespace limpid {

// These types work between threads and, in shared memory, between processes. All-zero bytes are
// their initial state.

// Lets a thread sleep until another announces work. Ringing costs one load while nobody sleeps.
//
// The sleeper calls Arm, looks for work once more, and then calls Sleep. A ringer that puts no
// fence between its work and Ring may miss an Arm of the same instant; the sleeper covers that
// by letting a moment pass before its last look, and by a time-out.
class Doorbell {
 public:
  using Ticket = uint32_t;

  Ticket Arm() { return state_.fetch_or(kArmed) | kArmed; }

  // Returns at once if the bell was rung since `ticket` was taken. A negative time is for ever.
  void Sleep(Ticket ticket, int milliseconds);

  void Ring() {
    const uint32_t state = state_.load(std::memory_order_relaxed);
    if ((state & kArmed) != 0) Wake(state);
  }

  // Whether this process has woken a sleeper within `nanoseconds`, which has not run since. It
  // looks at that bell, so a caller first forgets those that may be gone.
  static bool IsLastWokenStillAsleep(int64_t nanoseconds);
  static void ForgetLastWoken();

 private:
  static constexpr uint32_t kArmed = 1;

  void Wake(uint32_t state);

  std::atomic<uint32_t> state_{0};  // Twice the number of rings, plus kArmed.
  std::atomic<uint32_t> sleepers_{0};
};

class Mutex {
 public:
  void lock() {
    uint32_t expected = kFree;
    if (!state_.compare_exchange_strong(expected, kHeld, std::memory_order_acquire)) LockSlowly();
  }

  void unlock() {
    if (state_.exchange(kFree, std::memory_order_release) == kContended) WakeOne();
  }

  // For the only thread that there is. An atomic step would wait for its stores to a ring.
  void LockAlone() { state_.store(kHeld, std::memory_order_relaxed); }
  void UnlockAlone() { state_.store(kFree, std::memory_order_relaxed); }

  bool is_wanted() const { return state_.load(std::memory_order_relaxed) == kContended; }

 private:
  static constexpr uint32_t kFree = 0;
  static constexpr uint32_t kHeld = 1;
  static constexpr uint32_t kContended = 2;

  void LockSlowly();
  void WakeOne();

  std::atomic<uint32_t> state_{kFree};
};

}  // namespace limpid

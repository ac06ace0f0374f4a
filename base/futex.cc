#include "base/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <ctime>

#include "base/clock.h"
#include "base/processor.h"

namespace limpid {
namespace {

void Futex(std::atomic<uint32_t>& word, int operation, uint32_t value,
           const timespec* timeout = nullptr) {
  syscall(SYS_futex, &word, operation, value, timeout, nullptr, 0);
}

std::atomic<const Doorbell*> last_woken;
std::atomic<int64_t> last_woken_at;

}  // namespace

void Doorbell::Sleep(Ticket ticket, int milliseconds) {
  const timespec timeout{milliseconds / 1000, (milliseconds % 1000) * 1'000'000L};
  ++sleepers_;
  Futex(state_, FUTEX_WAIT, ticket, milliseconds < 0 ? nullptr : &timeout);
  --sleepers_;
}

void Doorbell::Wake(uint32_t state) {
  // Only the ringer that disarms the bell pays for the system call.
  if (!state_.compare_exchange_strong(state, state + 1)) return;
  Futex(state_, FUTEX_WAKE, INT_MAX);
  last_woken.store(this, std::memory_order_relaxed);
  last_woken_at.store(Now(), std::memory_order_relaxed);
}

bool Doorbell::IsLastWokenStillAsleep(int64_t nanoseconds) {
  const Doorbell* bell = last_woken;
  return bell != nullptr && bell->sleepers_ != 0 && (bell->state_ & kArmed) == 0 &&
         Now() - last_woken_at < nanoseconds;
}

void Doorbell::ForgetLastWoken() { last_woken = nullptr; }

void Mutex::LockSlowly() {
  constexpr int kSpins = 50;
  for (int spin = 0; spin < kSpins; ++spin) {
    uint32_t expected = kFree;
    if (state_.load(std::memory_order_relaxed) == kFree &&
        state_.compare_exchange_strong(expected, kHeld, std::memory_order_acquire)) {
      return;
    }
    Relax();
  }
  while (state_.exchange(kContended, std::memory_order_acquire) != kFree) {
    Futex(state_, FUTEX_WAIT, kContended);
  }
}

void Mutex::WakeOne() { Futex(state_, FUTEX_WAKE, 1); }

}  // namespace limpid

#include "base/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <ctime>

#include "base/processor.h"

namespace limpid {
namespace {

void Futex(std::atomic<uint32_t>& word, int operation, uint32_t value,
           const timespec* timeout = nullptr) {
  syscall(SYS_futex, &word, operation, value, timeout, nullptr, 0);
}

}  // namespace

void Doorbell::Sleep(Ticket ticket, int milliseconds) {
  const timespec timeout{milliseconds / 1000, (milliseconds % 1000) * 1'000'000L};
  Futex(state_, FUTEX_WAIT, ticket, milliseconds < 0 ? nullptr : &timeout);
}

void Doorbell::Wake(uint32_t state) {
  // Only the ringer that disarms the bell pays for the system call.
  if (state_.compare_exchange_strong(state, state + 1)) Futex(state_, FUTEX_WAKE, INT_MAX);
}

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

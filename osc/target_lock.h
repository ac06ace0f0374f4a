#pragma once

#include <atomic>
#include <cstdint>

namespace limpid::osc {

enum class LockType : uint8_t { kShared, kExclusive };

// The passive-target lock of one rank's window. The direct engine runs it in shared memory, where
// zeros are its initial state; the fragment engine runs it at the target.
//
// Nobody starves. Exclusive claims are granted in order. A shared claim lets one of them go first;
// if that takes long its origin insists, because the present holders may be waiting for it.
class TargetLock {
 public:
  struct Claim {
    LockType type;
    uint32_t ticket;
    bool insists = false;
    bool counted = false;
  };

  Claim Request(LockType type) {
    return {type, type == LockType::kExclusive ? next_ticket_++ : serving_.load()};
  }

  // Call it again whenever the lock or the claim has changed, until it succeeds.
  bool TryAcquire(Claim& claim) {
    if (claim.type == LockType::kExclusive) {
      uint32_t nobody = 0;
      return serving_ == claim.ticket && holders_.compare_exchange_strong(nobody, kExclusive);
    }
    if (!claim.counted) {
      if (!claim.insists && serving_ == claim.ticket && next_ticket_ != claim.ticket) return false;
      ++holders_;  // Keeps out the next exclusive claim.
      claim.counted = true;
    }
    return (holders_ & kExclusive) == 0;
  }

  void Release(LockType type) {
    if (type == LockType::kShared) {
      --holders_;
    } else {
      holders_ -= kExclusive;
      ++serving_;
    }
  }

 private:
  static constexpr uint32_t kExclusive = 1U << 31;

  std::atomic<uint32_t> holders_{0};  // The shared ones, plus kExclusive.
  std::atomic<uint32_t> next_ticket_{0};
  std::atomic<uint32_t> serving_{0};
};

}  // namespace limpid::osc

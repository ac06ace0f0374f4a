#pragma once

#include <atomic>
#include <cstdint>

namespace limpid::osc {

enum class LockType : uint8_t { kShared, kExclusive };

struct LockClaim {
  LockType type;
  uint64_t ticket;
  bool insists = false;
  bool counted = false;
};

// The passive-target lock of one rank's window, on three words that start as zeros. The direct
// engine runs it in shared memory, the RDMA engine on the adapter's atomics, and the fragment
// engine at the target.
//
// Nobody starves. Exclusive claims are granted in order. A shared claim lets one of them go first;
// if that takes long its origin insists, because the present holders may be waiting for it.
template <class Word>
class BasicTargetLock {
 public:
  using Claim = LockClaim;

  BasicTargetLock() = default;
  BasicTargetLock(Word holders, Word next_ticket, Word serving)
      : holders_(holders), next_ticket_(next_ticket), serving_(serving) {}

  Claim Request(LockType type) {
    return {type, type == LockType::kExclusive ? next_ticket_.fetch_add(1) : serving_.load()};
  }

  // Call it again whenever the lock or the claim has changed, until it succeeds.
  bool TryAcquire(Claim& claim) {
    if (claim.type == LockType::kExclusive) {
      uint64_t nobody = 0;
      return serving_.load() == claim.ticket &&
             holders_.compare_exchange_strong(nobody, kExclusive);
    }
    if (claim.counted) return (holders_.load() & kExclusive) == 0;
    if (!claim.insists && next_ticket_.load() != claim.ticket && serving_.load() == claim.ticket)
      return false;
    claim.counted = true;  // Keeps out the next exclusive claim.
    return (holders_.fetch_add(1) & kExclusive) == 0;
  }

  void Release(LockType type) {
    holders_.fetch_sub(type == LockType::kShared ? 1 : kExclusive);
    if (type == LockType::kExclusive) serving_.fetch_add(1);
  }

  // Takes the lock in one atomic step, if it is to be had and nobody waits for it. An exclusive
  // lock taken so has no turn to pass on.
  bool TryAcquireIdle(LockType type) {
    const bool is_shared = type == LockType::kShared;
    uint64_t holders = is_shared ? holders_.load() & ~kExclusive : 0;
    return next_ticket_.load() == serving_.load() &&
           holders_.compare_exchange_strong(holders, is_shared ? holders + 1 : kExclusive);
  }
  void ReleaseIdle() { holders_.fetch_sub(kExclusive); }

 private:
  static constexpr uint64_t kExclusive = uint64_t{1} << 63;

  Word holders_;  // The shared ones, plus kExclusive.
  Word next_ticket_;
  Word serving_;
};

using TargetLock = BasicTargetLock<std::atomic<uint64_t>>;

}  // namespace limpid::osc

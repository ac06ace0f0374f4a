#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

#include "base/futex.h"
#include "btl/sm/assist_request.h"
#include "btl/sm/node.h"
#include "mpi/comm/group.h"
#include "osc/engine.h"

namespace limpid::osc {

// Does each access at once, without the target: by loads and stores where the target's memory is
// mapped here, otherwise by cross-memory attach or, if the target happens to be idle, with its
// assistance. One mutex for each target makes accumulates atomic, whichever way they go.
class DirectEngine final : public Engine {
 public:
  // One for each rank, in shared memory.
  struct alignas(2 * kCacheLine) Control {
    TargetLock lock;
    std::atomic<uint32_t> waiters;
    Mutex mutex;

    // Where the rank keeps its regions, for a dynamic window. The mutex guards them.
    std::atomic<uint64_t> regions_version;
    Address regions_address;
    size_t region_count;
  };

  struct Setup {
    const mpi::Group& group;
    Control* controls;
    std::vector<Address> bases;  // In this process if `all_mapped`, otherwise each in its own.
    bool all_mapped;
    const Regions* dynamic_regions;  // This rank's; null unless the window is dynamic.
  };

  DirectEngine(btl::sm::Node& node, Setup setup);

  std::string_view name() const override { return "direct"; }
  Ticket Issue(const Access& access) override;
  void CompleteRemotely(RankSpan /*targets*/) override {
    std::atomic_thread_fence(std::memory_order_seq_cst);
  }
  // If this succeeds, there is nothing to request.
  bool TryLockAtOnce(int target, LockType type) {
    if (!setup_.controls[target].lock.TryAcquireIdle(type)) return false;
    if (type == LockType::kExclusive) claims_[target].hold = Hold::kIdleLock;
    return true;
  }
  void RequestLock(int target, LockType type) override;
  bool IsLockGranted(int target) override;
  void InsistOnLock(int target) override { claims_[target].claim.insists = true; }
  void ReleaseLock(int target, LockType type) override {
    Control& control = setup_.controls[target];
    if (std::exchange(claims_[target].hold, Hold::kNotAlone) == Hold::kIdleLock) {
      control.lock.ReleaseIdle();
    } else {
      control.lock.Release(type);
    }
    if (control.waiters != 0) WakeEveryone();
  }
  void ChangeRegions(FunctionRef<void()> change) override;

  // Runs `change` on the target's memory, while no other rank's accumulate can.
  template <class Change>
  [[gnu::always_inline]] void Atomically(int target, const Change& change) {
    std::unique_lock<Mutex> lock;
    if (claims_[target].hold == Hold::kNotAlone)
      lock = std::unique_lock(setup_.controls[target].mutex);
    change();
  }

  // Before this rank creates a window.
  static void OfferAssistance();

 private:
  using Direction = btl::sm::CrossMemoryCopy::Direction;

  enum class Hold : uint8_t { kNotAlone, kExclusiveLock, kIdleLock };

  struct PendingClaim {
    TargetLock::Claim claim{};
    bool waits = false;
    Hold hold = Hold::kNotAlone;
  };

  struct KnownRegions {
    uint64_t version = 0;
    Regions regions;
  };

  bool IsMapped(int rank) const { return setup_.all_mapped || rank == setup_.group.rank(); }
  const Regions& RegionsOf(int rank);
  void WakeEveryone();
  bool TryAssisted(const Access& access, const Buffer& target);
  void Copy(const Access& access, const Buffer& target);
  void Modify(const Access& access, const Buffer& target);
  void ModifyChunk(const Access& access, const Buffer& target, Count offset, size_t size);
  void CopyAcross(Direction direction, int rank, const ConstBuffer& remote, Count offset,
                  Bytes local);

  btl::sm::Node& node_;
  const Setup setup_;
  std::vector<PendingClaim> claims_;
  std::unordered_map<int, KnownRegions> known_regions_;
};

}  // namespace limpid::osc

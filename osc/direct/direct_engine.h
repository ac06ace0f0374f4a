#pragma once

#include <mutex>
#include <vector>

#include "base/futex.h"
#include "btl/progress.h"
#include "btl/sm/assist_request.h"
#include "mpi/coll/kernel.h"
#include "mpi/comm/group.h"
#include "osc/direct/batch.h"
#include "osc/direct/hardware_atomics.h"
#include "osc/direct/region_log.h"
#include "osc/engine.h"

namespace limpid::osc {

// Needs nothing of the target. Where its memory is mapped here, an access is loads and stores.
// Otherwise a long contiguous one is a cross-memory copy, and the others wait in a Batch until they
// must be complete, or this rank next waits or polls. One mutex for each target makes accumulates
// atomic, whichever way they go.
class DirectEngine final : public Engine, btl::Task {
 public:
  // One for each rank, in shared memory.
  struct alignas(2 * kCacheLine) Control {
    TargetLock lock;
    std::atomic<uint32_t> waiters;
    Mutex accumulating;  // Into memory that all have mapped.
    alignas(kCacheLine) RegionLog::Head regions;
  };

  struct Setup {
    const mpi::Group& group;
    Control* controls;
    HardwareAtomics::State* atomics;
    std::vector<Address> bases;  // In this process if `all_mapped`, otherwise each in its own.
    bool all_mapped;
    const Regions* dynamic_regions;  // This rank's; null unless the window is dynamic.
  };

  DirectEngine(btl::sm::Node& node, btl::Progress& progress, Setup setup);

  std::string_view name() const override { return "direct"; }
  Ticket Issue(const Access& access) override;

  // For contiguous bytes at `offset` in the target's part of a window that is not dynamic. Returns
  // false if it has left them to Issue.
  [[gnu::always_inline]] bool TryIssue(Effect effect, int rank, Count offset, bool is_one_element,
                                       size_t size, const std::byte* operand, std::byte* result) {
    const Address address = setup_.bases[rank] + offset;
    if (!IsMapped(rank)) [[unlikely]]
      return TryGather(effect, rank, address, size, operand, result);
    if (effect.kind == Effect::Kind::kPut) {
      CopyFewBytes(PointerTo(address), {operand, size});
    } else if (effect.kind == Effect::Kind::kGet) {
      CopyFewBytes(result, BytesAt(address, size));
    } else if (peers_[rank].batch) [[unlikely]] {
      return TryGather(effect, rank, address, size, operand, result);
    } else if (setup_.all_mapped && peers_[rank].hold == Hold::kNotAlone && is_one_element &&
               HardwareAtomics::Suits(address, size)) {
      atomics_.Apply(rank, setup_.controls[rank].accumulating, effect, BytesAt(address, size),
                     operand, result);
    } else {
      // Taking the mutex waits for all earlier stores, so a run of short ones shares it.
      if (setup_.all_mapped && peers_[rank].hold == Hold::kNotAlone && size <= kShortAccumulate &&
          std::exchange(may_have_batches_, true))
        return TryGather(effect, rank, address, size, operand, result);
      const std::unique_lock lock = ExcludeAccumulates(rank);
      if (effect.fetches != 0) CopyFewBytes(result, BytesAt(address, size));
      const Bytes memory = BytesAt(address, size);
      if (const mpi::Kernel* kernel = effect.op < mpi::OpCode::kReplace
                                          ? mpi::Kernel::Find(effect.op, effect.primitive)
                                          : nullptr) {
        kernel->Apply(memory, {operand, size}, memory);
      } else if (effect.has_operand()) {
        effect.Apply(memory, {operand, effect.OperandSize(size)});
      }
    }
    return true;
  }

  bool IsLocallyComplete(int target, Ticket ticket) const override {
    return ticket <= peers_[target].batches_run;
  }
  void CompleteLocally(RankSpan targets) override {
    if (may_have_batches_) [[unlikely]]
      RunBatches(targets);
  }
  void CompleteRemotely(RankSpan targets) override {
    CompleteLocally(targets);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    RaiseIfUnreached();
  }
  void RaiseIfUnreached() {
    if (unreached_ >= 0) RaiseUnreached(std::exchange(unreached_, -1));
  }

  // If this succeeds, there is nothing to request.
  bool TryLockAtOnce(int target, LockType type) {
    if (!setup_.controls[target].lock.TryAcquireIdle(type)) return false;
    if (type == LockType::kExclusive) peers_[target].hold = Hold::kIdleLock;
    return true;
  }
  void RequestLock(int target, LockType type) override;
  bool IsLockGranted(int target) override;
  void InsistOnLock(int target) override { peers_[target].claim.insists = true; }
  void ReleaseLock(int target, LockType type) override {
    Control& control = setup_.controls[target];
    CompleteLocally(RankSpan::Only(target));
    if (std::exchange(peers_[target].hold, Hold::kNotAlone) == Hold::kIdleLock) {
      control.lock.ReleaseIdle();
    } else {
      control.lock.Release(type);
    }
    if (control.waiters != 0) WakeEveryone();
  }

  void NoteAttached(Regions::Region region) override;
  void NoteDetached(Address start) override;

 private:
  using Direction = btl::sm::CrossMemoryCopy::Direction;

  // From here on, one copy by the kernel beats two through shared memory.
  static constexpr size_t kLongCopy = 8192;
  static constexpr size_t kShortAccumulate = 1024;

  enum class Hold : uint8_t { kNotAlone, kExclusiveLock, kIdleLock };

  struct Peer {
    TargetLock::Claim claim{};
    bool waits = false;
    Hold hold = Hold::kNotAlone;
    std::unique_ptr<Batch> batch;
    Ticket batches_run = 0;
  };

  bool IsMapped(int rank) const { return setup_.all_mapped || rank == own_rank_; }

  [[gnu::always_inline]] std::unique_lock<Mutex> ExcludeAccumulates(int target) {
    if (peers_[target].hold != Hold::kNotAlone) return {};
    if (!setup_.all_mapped)
      return std::unique_lock(node_.slot(setup_.group.Process(target)).accumulating);
    std::unique_lock lock(setup_.controls[target].accumulating);
    atomics_.Exclude(target);
    return lock;
  }

  Batch& BatchFor(int rank) { return peers_[rank].batch ? *peers_[rank].batch : OpenBatch(rank); }
  Batch& OpenBatch(int rank);
  bool TryGather(Effect effect, int rank, Address address, size_t size, const std::byte* operand,
                 std::byte* result);
  void RunBatch(int rank);
  void RunBatches(RankSpan targets);
  void Advance() override;
  [[noreturn]] static void RaiseUnreached(int rank);

  void WakeEveryone();
  void Gather(const Access& access, const Buffer& target);
  void Modify(const Access& access, const Buffer& target);
  void CopyAcross(Direction direction, int rank, const ConstBuffer& remote, Count offset,
                  Bytes local);

  btl::sm::Node& node_;
  btl::Progress& progress_;
  const Setup setup_;
  const int own_rank_ = setup_.group.rank();
  HardwareAtomics atomics_{{setup_.atomics, static_cast<size_t>(setup_.group.size())}, own_rank_};
  std::vector<Peer> peers_;
  std::vector<int> with_batches_;
  // If all is mapped: from a short accumulate on, until all are complete.
  bool may_have_batches_ = !setup_.all_mapped;
  int unreached_ = -1;  // A rank whose memory a batch has not found.
  RegionLog region_log_;
};

}  // namespace limpid::osc

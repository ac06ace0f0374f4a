#pragma once

#include <map>
#include <memory>
#include <vector>

#include "btl/remote_memory.h"
#include "mpi/comm/communicator.h"
#include "osc/engine.h"

namespace limpid::osc {

// The direct engine between hosts: the adapter does each access, without the target. Every access,
// even to this rank, goes through the adapter, whose atomics exclude only each other.
//
// Accumulates on aligned 64-bit integers are the adapter's atomics. All others read, change and
// write under a lock at the target. Each element thus has one mechanism, whatever the operation.
class RdmaEngine final : public Engine {
 public:
  // Collective. Null on all ranks if any cannot pin its memory or reach all the others.
  static std::unique_ptr<RdmaEngine> Create(mpi::Communicator& comm, Bytes memory);

  std::string_view name() const override { return "rdma"; }
  Ticket Issue(const Access& access) override;
  void CompleteRemotely(RankSpan targets) override;
  void RequestLock(int target, LockType type) override;
  bool IsLockGranted(int target) override;
  void InsistOnLock(int target) override { claims_[target].insists = true; }
  void ReleaseLock(int target, LockType type) override;

 private:
  using Operation = btl::RemoteMemory::Operation;
  using Registration = std::unique_ptr<btl::RemoteMemory::Registration>;

  // The words of the window's lock, and then that of the lock for accumulates.
  using Control = std::array<uint64_t, 4>;

  struct Exposure {
    Address base;
    Address control;
    uint32_t base_key;
    uint32_t control_key;
  };

  // Pinned room for one chunk, and the operations that use it.
  struct Batch final : btl::RemoteMemory::Completion {
    void OnComplete() override { --pending; }

    alignas(uint64_t) std::array<std::byte, kMaxChunk> room;
    int pending = 0;
    int target = 0;
    bool is_taken = false;
  };
  class Lease;
  class Word;

  RdmaEngine(btl::RemoteMemory& adapter, const mpi::Group& group, Bytes memory);

  void PostRanges(Batch& batch, Operation::Kind kind, const Buffer& target, Count offset,
                  Bytes local, uint32_t key);
  bool TryCopyInPlace(const Access& access, const Buffer& target);
  void Copy(const Access& access, const Buffer& target, Count offset, size_t size);
  void ModifyUnderLock(const Access& access, const Buffer& target, Count offset, size_t size,
                       ConstBytes operand);
  void ModifyWords(const Access& access, const Buffer& target, Count offset, size_t size,
                   ConstBytes operand);
  BasicTargetLock<Word> LockOf(int target);

  btl::RemoteMemory& adapter_;
  const mpi::Group& group_;
  Control control_{};
  std::array<Batch, 16> batches_;
  const Registration memory_registration_;
  const Registration control_registration_;
  const Registration batches_registration_;
  std::vector<Exposure> exposures_;
  std::map<int, LockClaim> claims_;
};

}  // namespace limpid::osc

#pragma once

#include <cstdint>

#include "base/descriptor.h"
#include "base/futex.h"
#include "mpi/comm/communicator.h"

namespace limpid::mpi::coll {

// Shared memory in which each rank of a communicator publishes a block and then reads all the
// others'. That takes one cache line's latency, or one turn on a crowded core, whatever the number
// of ranks. Two sets of blocks alternate: a rank can be a round ahead of another, but never two.
class SharedExchange final : public Object {
 public:
  static constexpr size_t kLargestBlock = 4096;
  static constexpr int kMostRanks = 128;
  static constexpr size_t kNoBlock = UINT32_MAX;

  // Collective, as the start of a blocking call in which each rank waits for all. Null on all ranks
  // or on none: always when checking, across hosts, and until the communicator has seen some use.
  static SharedExchange* For(Communicator& comm) {
    if constexpr (kChecked) return nullptr;
    return comm.exchange ? static_cast<SharedExchange*>(comm.exchange.get()) : OpenIfDue(comm);
  }

  SharedExchange(const Group& group, uint64_t offset);
  ~SharedExchange() override;

  // One round. Returns false, on all ranks, unless all have blocks of one size that fits. A rank
  // whose block does not fit waits for nobody, so all must then wait for each other in another way.
  template <class Write>
  bool Exchange(size_t size, const Write& write, uint32_t mark = 0) {
    ++round_;
    size = size <= capacity_ ? size : kNoBlock;
    if (size != kNoBlock) {
      own_block_ = scratch_.bytes().first(size);
      write(own_block_);
      CopyFewBytes(PlaceOf(rank_, size).data(), own_block_);
    }
    return PublishAndWait(static_cast<uint32_t>(size) | mark);
  }

  // One round of blocks of any sizes. Returns false, on all ranks, unless all fit.
  template <class Write>
  bool ExchangeUneven(size_t size, const Write& write) {
    return Exchange(size, write, kUneven);
  }

  // Room for intermediate results, a block for each level of a tree.
  Bytes scratch() const { return scratch_.bytes().subspan(capacity_); }

  // Of the latest round.
  Bytes BlockOf(int rank) const {
    return rank == rank_ ? own_block_ : PlaceOf(rank, slots_[IndexOf(rank)].size & ~kUneven);
  }

 private:
  // Two lines, as processors fetch them in pairs.
  struct alignas(2 * kCacheLine) Slot {
    std::atomic<uint32_t> round;
    uint32_t size;
    alignas(
        std::max_align_t) std::array<std::byte, 112> short_block;  // A user's function may get it.
  };

  static constexpr uint32_t kUneven = 1U << 31;

  Bytes PlaceOf(int rank, size_t size) const {
    const size_t index = IndexOf(rank);
    const bool is_short = size <= sizeof(Slot::short_block);
    return {is_short ? slots_[index].short_block.data() : long_blocks_ + index * capacity_, size};
  }

  static SharedExchange* OpenIfDue(Communicator& comm);
  static size_t CapacityFor(int ranks);
  static size_t SizeFor(int ranks);

  size_t IndexOf(int rank) const { return round_ % 2 * ranks_ + rank; }
  // In a slot after the ranks'.
  std::atomic<uint32_t>& departures() const { return slots_[2 * ranks_].round; }
  bool PublishAndWait(uint32_t size);

  const Ref<const Group> group_;
  const int rank_ = group_->rank();
  const int ranks_;
  const size_t capacity_;
  const uint64_t offset_;
  const Mapping memory_;
  Slot* const slots_;
  std::byte* const long_blocks_;
  std::vector<Doorbell*> bells_;
  uint32_t round_ = 0;
  const ByteArray scratch_;
  Bytes own_block_;  // A copy, since a reader may take the lines of the original away.
};

}  // namespace limpid::mpi::coll

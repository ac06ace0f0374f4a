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
  static constexpr size_t kLargestBlock = 1024;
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

  // One round. Returns false, on all ranks, unless all have blocks of one size that fits.
  template <class Write>
  bool Exchange(size_t size, const Write& write) {
    ++round_;
    size_ = size <= capacity_ ? size : kNoBlock;
    if (size_ != kNoBlock) write(BlockOf(group_->rank()));
    return PublishAndWait();
  }

  // Of the latest round.
  Bytes BlockOf(int rank) const {
    const size_t index = IndexOf(rank);
    const bool is_short = size_ <= sizeof(Slot::short_block);
    return {is_short ? slots_[index].short_block.data() : long_blocks_ + index * capacity_, size_};
  }

 private:
  // Two lines, as processors fetch them in pairs.
  struct alignas(2 * kCacheLine) Slot {
    std::atomic<uint32_t> round;
    uint32_t size;
    std::array<std::byte, 120> short_block;
  };

  static SharedExchange* OpenIfDue(Communicator& comm);
  static size_t CapacityFor(int ranks);
  static size_t SizeFor(int ranks);

  size_t IndexOf(int rank) const { return round_ % 2 * ranks_ + rank; }
  // In a slot after the ranks'.
  std::atomic<uint32_t>& departures() const { return slots_[2 * ranks_].round; }
  bool PublishAndWait();

  const Ref<const Group> group_;
  const int ranks_;
  const size_t capacity_;
  const uint64_t offset_;
  const Mapping memory_;
  Slot* const slots_;
  std::byte* const long_blocks_;
  std::vector<Doorbell*> bells_;
  uint32_t round_ = 0;
  size_t size_ = 0;
};

}  // namespace limpid::mpi::coll

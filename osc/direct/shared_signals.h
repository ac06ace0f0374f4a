#pragma once

#include <atomic>
#include <vector>

#include "base/bytes.h"

namespace limpid::osc {

// Counts of the two kinds of signal that each rank has sent to each other, in zeroed shared memory.
// No rank gets more than one signal of a kind ahead of its receiver.
class SharedSignals {
 public:
  static size_t SizeFor(int ranks) { return ranks * RowSize(ranks); }

  SharedSignals(std::byte* memory, int rank, int ranks)
      : counts_(reinterpret_cast<std::atomic<uint8_t>*>(memory)),
        rank_(rank),
        row_size_(RowSize(ranks)),
        sent_(2 * static_cast<size_t>(ranks)),
        taken_(sent_.size()) {}

  void Send(int kind, int receiver) {
    counts_[receiver * row_size_ + Index(kind, rank_)].store(++sent_[Index(kind, receiver)],
                                                             std::memory_order_release);
  }

  bool TryTake(int kind, int sender) {
    uint8_t& taken = taken_[Index(kind, sender)];
    if (counts_[rank_ * row_size_ + Index(kind, sender)].load(std::memory_order_acquire) == taken)
      return false;
    ++taken;
    return true;
  }

 private:
  static size_t RowSize(int ranks) { return RoundUp(Index(0, ranks), 2 * kCacheLine); }
  static size_t Index(int kind, int rank) { return 2 * static_cast<size_t>(rank) + kind; }

  std::atomic<uint8_t>* const counts_;
  const int rank_;
  const size_t row_size_;
  std::vector<uint8_t> sent_;
  std::vector<uint8_t> taken_;
};

}  // namespace limpid::osc

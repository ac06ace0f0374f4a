#pragma once

#include <atomic>
#include <span>

#include "base/futex.h"
#include "osc/access.h"

namespace limpid::osc {

// Accumulates of one word in shared memory are the processor's atomic instructions, while no rank
// needs the target's mutex for larger ones. The two would not exclude each other.
class HardwareAtomics {
 public:
  // One for each rank, in zeroed shared memory.
  struct State {
    alignas(2 * kCacheLine) std::atomic<bool> is_operating;  // As an origin.
    alignas(2 * kCacheLine) std::atomic<bool> needs_mutex;   // As a target.
    alignas(kCacheLine) uint32_t words_in_a_row;             // The mutex guards it.
  };

  static bool Suits(Address address, size_t size) {
    return (size == sizeof(uint32_t) || size == sizeof(uint64_t)) && (address & (size - 1)) == 0;
  }

  HardwareAtomics(std::span<State> states, int rank) : states_(states), own_(states[rank]) {}

  // For one element that suits.
  void Apply(int target, Mutex& mutex, Effect effect, Bytes word, const std::byte* operand,
             std::byte* result);

  // Under the target's mutex, before any other accumulate touches its memory.
  void Exclude(int target);

 private:
  const std::span<State> states_;
  State& own_;
};

}  // namespace limpid::osc

#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/bytes.h"

namespace limpid::btl::sm {

// Where a rank takes errands, in shared memory. A short note shares a cache line with the state, so
// that an errand costs one round trip of that line.
struct Desk {
  enum class State : uint8_t { kIdle, kPosted, kTaken, kDone };
  enum class Kind : uint8_t { kCopy, kAccess };
  static constexpr size_t kLargestNote = 1016;

  // Only a hint: the owner sets it while it spins, and an asker that waited in vain clears it.
  alignas(2 * kCacheLine) std::atomic<bool> is_staffed;
  alignas(2 * kCacheLine) std::atomic<bool> is_reserved;
  alignas(2 * kCacheLine) std::atomic<State> state;
  Kind kind;
  int32_t asker;
  std::array<std::byte, kLargestNote> note;
};

}  // namespace limpid::btl::sm

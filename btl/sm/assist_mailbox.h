#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/bytes.h"

namespace limpid::btl::sm {

// Where a rank takes requests, in shared memory. A short payload shares a cache line with the
// state, so that a request costs one round trip of that line.
struct AssistMailbox {
  enum class State : uint8_t { kIdle, kSubmitted, kTaken, kDone };
  enum class Kind : uint8_t { kCopy, kAccess };
  static constexpr size_t kLargestPayload = 1016;

  // Only a hint: the owner sets it whenever it looks, and a requester that waited in vain clears
  // it.
  alignas(2 * kCacheLine) std::atomic<bool> is_polled;
  alignas(2 * kCacheLine) std::atomic<bool> is_idle;  // It waits, so work costs it nothing.
  alignas(2 * kCacheLine) std::atomic<bool> is_reserved;
  alignas(2 * kCacheLine) std::atomic<State> state;
  Kind kind;
  int32_t requester;
  std::array<std::byte, kLargestPayload> payload;
};

}  // namespace limpid::btl::sm

#pragma once

#include "base/futex.h"
#include "btl/sm/ring.h"

namespace limpid::btl::sm {

// The open ring to one peer. An Endpoint writes to it directly while there is room.
struct Lane {
  [[gnu::always_inline]] void Commit(Tag tag, size_t size, size_t reserved) {
    constexpr unsigned kShortestRun = 3;
    writer.Commit(tag, size, reserved);
    if (++unanswered >= kShortestRun) writer.PrefetchAhead();
    bell->Ring();
    if (size >= RingEnd::kLong) writer.PrepareForAnother(size);
  }

  RingWriter writer;
  Doorbell* bell = nullptr;
  unsigned unanswered = 0;  // Records since the last one from the peer.
};

}  // namespace limpid::btl::sm

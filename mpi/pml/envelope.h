#pragma once

#include <cstdint>

namespace limpid::mpi::pml {

// Separates the traffic of communicators, and a communicator's collectives from its messages.
using Context = uint64_t;

// A communicator owns a few consecutive contexts, of which the first is for the user's messages.
// In the others, a message's source is its process, which the receiver fills in.
inline constexpr Context kContextsEach = 8;
inline bool IsPointToPoint(Context context) { return context % kContextsEach == 0; }

// What a receive matches on. In a receive's pattern, `source` and `tag` may be wildcards.
struct Envelope {
  bool operator==(const Envelope& other) const {
    return context == other.context && source_and_tag() == other.source_and_tag();
  }
  uint64_t source_and_tag() const {
    return uint64_t{static_cast<uint32_t>(tag)} << 32 | static_cast<uint32_t>(source);
  }

  Context context;
  int32_t source;
  int32_t tag;
};

}  // namespace limpid::mpi::pml

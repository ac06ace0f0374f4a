#pragma once

#include <cstdint>

namespace limpid::mpi::pml {

// Separates the traffic of communicators, and a communicator's collectives from its messages.
using Context = uint64_t;

// What a receive matches on. In a receive's pattern, `source` and `tag` may be wildcards.
struct Envelope {
  bool operator==(const Envelope&) const = default;

  Context context;
  int32_t source;
  int32_t tag;
};

}  // namespace limpid::mpi::pml

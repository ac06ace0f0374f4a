#pragma once

#include <algorithm>

#include "base/bytes.h"
#include "mpi/datatype/count.h"

namespace limpid::mpi {

// `count` blocks of `size` bytes, each `stride` after the one before.
struct Blocks {
  Address At(Count index) const { return address + static_cast<Address>(index * stride); }
  // Up to `most` of them.
  Blocks Part(Count first, Count most) const {
    return {At(first), std::min(most, count - first), stride, size};
  }

  Address address;
  Count count;
  Count stride;
  Count size;
};

// The two have the same count and size.
void CopyBlocks(const Blocks& to, const Blocks& from);

}  // namespace limpid::mpi

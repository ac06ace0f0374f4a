#pragma once

#include <algorithm>

#include "base/bytes.h"
#include "mpi/datatype/count.h"

namespace limpid::mpi {

// `count` blocks of `size` bytes, each `stride` after the one before.
struct Blocks {
  static Blocks Of(ConstBytes range) {
    return {AddressOf(range.data()), 1, std::ssize(range), std::ssize(range)};
  }

  Address At(Count index) const { return address + static_cast<Address>(index * stride); }
  // Up to `most` of them.
  Blocks Part(Count first, Count most) const {
    return {At(first), std::min(most, count - first), stride, size};
  }

  // As many of the same size, without gaps.
  Blocks PackedAt(const std::byte* start) const { return {AddressOf(start), count, size, size}; }
  // The same bytes, from the lowest block on.
  Blocks Ascending() const {
    return stride >= 0 ? *this : Blocks{At(count - 1), count, -stride, size};
  }
  // From the lowest byte to the highest.
  Bytes Span() const {
    return BytesAt(Ascending().address, (count - 1) * Ascending().stride + size);
  }

  template <class Visitor>
  void ForEach(const Visitor& visit) const {
    for (Count i = 0; i < count; ++i) visit(BytesAt(At(i), size));
  }

  Address address;
  Count count;
  Count stride;
  Count size;
};

// The two have the same count and size.
void CopyBlocks(const Blocks& to, const Blocks& from);

}  // namespace limpid::mpi

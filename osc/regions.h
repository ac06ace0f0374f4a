#pragma once

#include <set>
#include <span>

#include "mpi/datatype/buffer.h"

namespace limpid::osc {

using mpi::Buffer;
using mpi::ConstBuffer;
using mpi::Count;

// The memory that a rank exposes through a window: disjoint ranges, in order of address.
class Regions {
 public:
  struct Region {
    auto operator<=>(const Region&) const = default;
    Address end() const { return start + size; }

    Address start;
    size_t size;
  };

  const std::multiset<Region>& all() const { return regions_; }
  const Region* StartingAt(Address start) const;
  bool Overlap(Region range) const;

  // Both return false, and change nothing, on an overlap or an unknown start.
  bool Attach(Region region);
  bool Detach(Address start);

  // Whether they hold `length` packed bytes of `buffer` from `offset` on. Its gaps may be outside.
  bool Cover(const ConstBuffer& buffer, Count offset, Count length) const;

  bool Cover(ConstBytes range) const;

 private:
  std::multiset<Region> regions_;
};

}  // namespace limpid::osc

#pragma once

#include <span>
#include <vector>

#include "mpi/datatype/buffer.h"

namespace limpid::osc {

using mpi::Buffer;
using mpi::ConstBuffer;
using mpi::Count;

// The memory that a rank exposes through a window: disjoint ranges, in order of address.
class Regions {
 public:
  struct Region {
    Address end() const { return start + size; }

    Address start;
    size_t size;
  };

  Regions() = default;
  explicit Regions(std::vector<Region> sorted) : regions_(std::move(sorted)) {}

  std::span<const Region> all() const { return regions_; }

  // Both return false, and change nothing, on an overlap or an unknown start.
  bool Attach(Region region);
  bool Detach(Address start);

  // Whether they hold `length` packed bytes of `buffer` from `offset` on. Its gaps may be outside.
  bool Cover(const ConstBuffer& buffer, Count offset, Count length) const;

 private:
  bool Cover(ConstBytes range) const;

  std::vector<Region> regions_;
};

}  // namespace limpid::osc

#include "osc/regions.h"

namespace limpid::osc {

bool Regions::Attach(Region region) {
  const auto next = regions_.upper_bound(region);
  if (next != regions_.end() && next->start < region.end()) return false;
  if (next != regions_.begin() && std::prev(next)->end() > region.start) return false;
  regions_.insert(next, region);
  return true;
}

bool Regions::Detach(Address start) {
  const Region* region = StartingAt(start);
  return region != nullptr && regions_.erase(Region(*region)) != 0;
}

const Regions::Region* Regions::StartingAt(Address start) const {
  const auto found = regions_.lower_bound({start, 0});
  return found == regions_.end() || found->start != start ? nullptr : &*found;
}

bool Regions::Overlap(Region range) const {
  const auto region = regions_.lower_bound({range.end(), 0});
  return region != regions_.begin() && std::prev(region)->end() > range.start;
}

bool Regions::Cover(const ConstBuffer& buffer, Count offset, Count length) const {
  if (Cover(buffer.Span())) return true;
  bool covered = true;
  buffer.ForEachRange(offset, length, [&](Bytes range) { covered = covered && Cover(range); });
  return covered;
}

bool Regions::Cover(ConstBytes range) const {
  Address next = AddressOf(range.data());
  const Address end = next + range.size();
  if (end < next) return false;
  auto region = regions_.upper_bound({next, SIZE_MAX});
  if (region != regions_.begin()) --region;
  for (; next < end && region != regions_.end() && region->start <= next; ++region)
    next = std::max(next, region->end());
  return next >= end;
}

}  // namespace limpid::osc

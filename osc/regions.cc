#include "osc/regions.h"

#include <algorithm>

namespace limpid::osc {

bool Regions::Attach(Region region) {
  const auto order = [](const Region& r) { return std::pair(r.start, r.size); };
  const auto next = std::ranges::upper_bound(regions_, order(region), {}, order);
  if (next != regions_.end() && next->start < region.end()) return false;
  if (next != regions_.begin() && (next - 1)->end() > region.start) return false;
  regions_.insert(next, region);
  return true;
}

bool Regions::Detach(Address start) {
  const auto found = std::ranges::lower_bound(regions_, start, {}, &Region::start);
  if (found == regions_.end() || found->start != start) return false;
  regions_.erase(found);
  return true;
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
  auto region = std::ranges::upper_bound(regions_, next, {}, &Region::end);
  for (; next < end && region != regions_.end() && region->start <= next; ++region)
    next = region->end();
  return next >= end;
}

}  // namespace limpid::osc

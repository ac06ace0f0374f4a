#include "osc/direct/region_log.h"

#include <mutex>

#include "btl/sm/assist_request.h"

namespace limpid::osc {

void RegionLog::NoteAttached(Head& own, Regions::Region region, const Regions& now) {
  constexpr size_t kSlack = 64;
  const std::lock_guard lock(own.mutex);
  if (list_.size() > 2 * now.all().size() + kSlack) {
    list_.assign(now.all().begin(), now.all().end());
    ++own.edition;
  } else {
    list_.push_back(region);
  }
  own.list = AddressOf(list_.data());
  own.length = list_.size();
  ++own.changes;
}

const Regions& RegionLog::RegionsOf(btl::sm::Node& node, int process, Head& head) {
  Known& known = known_[process];
  if (known.changes == head.changes) return known.regions;
  const std::lock_guard lock(head.mutex);
  if (known.edition != head.edition) known = {};
  std::vector<Regions::Region> news(head.length - known.length);
  if (!btl::sm::CopyAlone(node, process, btl::sm::CrossMemoryCopy::Direction::kRead,
                          std::as_writable_bytes(std::span(news)),
                          head.list + known.length * sizeof(Regions::Region))) {
    Fail("cannot read which memory rank ", process, " has attached");
  }
  for (const Regions::Region& region : news)
    region.size == kDetached ? known.regions.Detach(region.start) : known.regions.Attach(region);
  known.changes = head.changes;
  known.edition = head.edition;
  known.length = head.length;
  return known.regions;
}

}  // namespace limpid::osc

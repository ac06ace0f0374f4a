#pragma once

#include <atomic>
#include <unordered_map>
#include <vector>

#include "base/futex.h"
#include "btl/sm/node.h"
#include "osc/regions.h"

namespace limpid::osc {

// Lets origins follow the regions of a dynamic window without their owner. Each rank keeps a list
// of its changes, and the others read what they have not seen by cross-memory attach.
class RegionLog {
 public:
  // One for each rank, in shared memory.
  struct Head {
    std::atomic<uint64_t> changes;  // Ever. The mutex guards the rest.
    Mutex mutex;
    uint32_t edition;  // Counts the times that the list was rewritten.
    Address list;
    size_t length;
  };

  // `now` has the change already.
  void NoteAttached(Head& own, Regions::Region region, const Regions& now);
  void NoteDetached(Head& own, Address start, const Regions& now) {
    NoteAttached(own, {start, kDetached}, now);
  }

  const Regions& RegionsOf(btl::sm::Node& node, int process, Head& head);

 private:
  static constexpr size_t kDetached = SIZE_MAX;

  struct Known {
    uint64_t changes = 0;
    uint32_t edition = 0;
    size_t length = 0;
    Regions regions;
  };

  std::vector<Regions::Region> list_;
  std::unordered_map<int, Known> known_;
};

}  // namespace limpid::osc

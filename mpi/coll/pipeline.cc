#include "mpi/coll/pipeline.h"

#include <algorithm>

namespace limpid::mpi::coll {

void BroadcastInSegments(Steps& steps, Bytes data, int root) {
  // Small enough to stay in a core's cache, and few enough to keep the steps few.
  constexpr size_t kUsualSegment = 128 << 10;
  constexpr size_t kMostSegments = 1024;
  const size_t segment = std::max(kUsualSegment, data.size() / kMostSegments);
  const int ranks = steps.size();
  const int position = (steps.rank() - root + ranks) % ranks;
  for (size_t offset = 0; offset < data.size(); offset += segment) {
    const Bytes part = data.subspan(offset, std::min(segment, data.size() - offset));
    if (position != 0) {
      steps.Receive(((position - 1) / 2 + root) % ranks, part);
      steps.Await();
    }
    for (const int child : {2 * position + 1, 2 * position + 2}) {
      if (child < ranks) steps.Send((child + root) % ranks, part);
    }
  }
}

}  // namespace limpid::mpi::coll

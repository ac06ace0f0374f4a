#pragma once

#include <cstdint>
#include <vector>

#include "base/bytes.h"

namespace limpid::memchecker {

// Other processes' stores leave the shadow of shared memory stale. But only a page that this
// process has touched can have undefined bytes, and the page tables tell which those are.
class SharedMemory {
 public:
  // Defines what is undefined. `memory` is always the same shared mapping, and starts a page.
  void Refresh(ConstBytes memory);

 private:
  bool FindTouchedPages(ConstBytes memory);

  std::vector<ConstBytes> touched_;
  int64_t page_faults_ = -1;  // When those were found.
};

}  // namespace limpid::memchecker

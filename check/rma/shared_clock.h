#pragma once

#include <atomic>

#include "base/descriptor.h"
#include "base/function_ref.h"
#include "base/list.h"
#include "check/vector_clock.h"

namespace limpid::osc {
class Window;
}

namespace limpid::check::rma {

// A clock that the ranks of a shared window all raise and read, in shared memory.
class SharedClock : Pinned {
 public:
  // Collective.
  explicit SharedClock(osc::Window& win);
  ~SharedClock();

  static SharedClock* Of(osc::Window& win);  // Null unless it is shared.
  // Those of the windows on which this rank has a passive epoch open.
  static void ReadThoseInEpoch(void (*take)(std::span<const VectorClock::Time>));

  void Merge(const VectorClock& clock);
  VectorClock Read() const;

  // Whether any rank has made an RMA operation on the window.
  std::atomic<bool>& has_operations() const;

 private:
  std::span<std::atomic<VectorClock::Time>> times() const;

  const osc::Window& window_;
  uint64_t owned_offset_ = 0;  // Only on the rank that frees it.
  Mapping memory_;
  Link<SharedClock> link_{this};
};

}  // namespace limpid::check::rma

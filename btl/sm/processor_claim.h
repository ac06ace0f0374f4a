#pragma once

#include <sched.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "base/pinned.h"

namespace limpid::btl::sm {

// For ranks that outnumber the processors: moves this thread, without binding it, so that each
// processor starts with an equal block of seats. Neighbours then need fewer turns to hear each
// other.
void JoinNeighbours(int seat, int seats);

// Keeps ranks that spin on different processors, without binding them. The kernel often wakes a
// rank on its waker's processor, and can take tens of milliseconds to part the two.
class ProcessorClaim : Pinned {
 public:
  // Which processors some rank of the host has claimed.
  using Claims = std::array<std::atomic<bool>, CPU_SETSIZE>;

  explicit ProcessorClaim(Claims& claims) : claims_(claims) {}
  ~ProcessorClaim() { Leave(); }

  // Claims the processor of the calling thread. If another rank has it, this moves the thread to
  // a free one that its affinity allows, at most once in 10 ms. Returns whether it did.
  bool Settle();
  void Leave();

 private:
  static constexpr int kNone = -1;

  bool Claim(int processor);

  Claims& claims_;
  int processor_ = kNone;
  int64_t no_move_until_ = 0;
};

}  // namespace limpid::btl::sm

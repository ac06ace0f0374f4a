#include "btl/sm/processor_claim.h"

#include <utility>

#include "base/clock.h"

namespace limpid::btl::sm {
namespace {

bool MoveTo(int processor, const cpu_set_t& allowed) {
  cpu_set_t only{};
  CPU_SET(processor, &only);
  const bool has_moved = sched_setaffinity(0, sizeof only, &only) == 0;
  sched_setaffinity(0, sizeof allowed, &allowed);
  return has_moved;
}

}  // namespace

void JoinNeighbours(int seat, int seats) {
  cpu_set_t allowed{};
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  int skipped = seat * CPU_COUNT(&allowed) / seats;
  for (int processor = 0; processor < CPU_SETSIZE && skipped >= 0; ++processor) {
    if (CPU_ISSET(processor, &allowed) && skipped-- == 0) MoveTo(processor, allowed);
  }
}

bool ProcessorClaim::Settle() {
  const int here = sched_getcpu();
  if (here == processor_ || here < 0 || here >= CPU_SETSIZE || Claim(here)) return false;
  if (Now() < no_move_until_) return false;
  no_move_until_ = Now() + 10 * kMillisecond;
  Leave();
  cpu_set_t allowed{};
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return false;
  for (int step = 1; step < CPU_SETSIZE; ++step) {
    const int there = (here + step) % CPU_SETSIZE;
    if (CPU_ISSET(there, &allowed) && Claim(there)) return MoveTo(there, allowed);
  }
  return false;
}

void ProcessorClaim::Leave() {
  if (processor_ != kNone) claims_[std::exchange(processor_, kNone)] = false;
}

bool ProcessorClaim::Claim(int processor) {
  if (claims_[processor].load(std::memory_order_relaxed) || claims_[processor].exchange(true))
    return false;
  Leave();
  processor_ = processor;
  return true;
}

}  // namespace limpid::btl::sm

#pragma once

#include "check/vector_clock.h"
#include "diag/finding.h"
#include "mpi/coll/schedule.h"

namespace limpid::check {

// What the checks keep with a schedule, in one allocation. Each field's owner resets it for a run.
struct CollectiveRun {
  explicit CollectiveRun(const mpi::Schedule& its_schedule) : schedule(its_schedule) {}

  const mpi::Schedule& schedule;
  StackId started = 0;                      // peer_stacks.cc
  VectorClock carried;                      // happens_before.cc
  int32_t undefined_from = 0;               // undefined_values.cc, as in Facts
  std::optional<Site> undefined_source;     // undefined_values.cc
  Link<CollectiveRun> in_background{this};  // deadlock.cc
};

inline CollectiveRun& RunOf(mpi::Schedule& schedule) {
  return schedule.annex->Get<CollectiveRun>(schedule);
}

}  // namespace limpid::check

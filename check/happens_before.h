#pragma once

#include "base/event.h"
#include "check/vector_clock.h"

// This rank's clock. happens_before.cc is the one file that says which of MPI's events order which.
namespace limpid::check {

const VectorClock& OwnClock();

// Counts an event of this rank's, and returns its time.
VectorClock::Time Tick();

// This rank is about to let another learn what it has done so far.
inline constinit Event<> releasing;

}  // namespace limpid::check

#pragma once

#include "base/event.h"
#include "check/rank_clock.h"

// happens_before.cc is the one file that says which of MPI's events order which.
namespace limpid::check {

// This rank is about to let another learn what it has done so far.
inline constinit Event<> releasing;

// What may order two accesses unseen.
inline constexpr const char* kDoubtOfOutside =
    "The first had ended in this run, and something outside MPI, such as a file or an atomic, may "
    "order the two.";
inline constexpr const char* kDoubtOfThreads =
    "They would be ordered if each rank had one thread, and its threads may be ordered unseen.";

}  // namespace limpid::check

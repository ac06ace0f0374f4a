#pragma once

#include <cstdint>

#include "osc/events.h"

// What an origin tells the checks at its target, in order with its accesses. Where the target
// applies those, the engine carries the notes. Otherwise the relay does, and then there are also
// notes for the accesses and locks themselves.
namespace limpid::check::rma {

// A note's first byte.
enum class Note : uint8_t {
  kClock,             // Then the origin's clock.
  kLane,              // Then 16 bits: its own index in that from now on.
  kCompleted,         // Its accesses so far are complete, at the time of that clock.
  kFetchesCompleted,  // Or only those that fetch.
  kAccess,            // Then a RelayedAccess, and some mpi::Blocks from the window's base.
  kLocked,            // These two are followed by a LockType.
  kUnlocking,
  kClockWanted,
  kConflict,  // See check/accesses/shared_windows.cc.
};

struct RelayedAccess {
  osc::Effect effect;
  osc::Annotation annotation;
};

}  // namespace limpid::check::rma

#pragma once

#include "check/vector_clock.h"

// What the caller knows to have happened. A rank has one clock and one entry in it; under --races,
// each of its threads and tasks has a lane with both, which Valgrind keeps.
namespace limpid::check {

const VectorClock& OwnClock();
int OwnIndex();

// Lane n of a rank has the index rank + n * size.
int LanesOfEachRank();

// What any thread knows, or could learn by polling a window.
const VectorClock& ClockOfRank();

// Counts an event of the caller's.
Moment Tick();

void Acquire(std::span<const VectorClock::Time> times);
// From a message, with whose sender the caller deals both ways.
void AcquireNews(std::span<const VectorClock::Time> times);
void NoteMessageSent();

// Any thread's progress may hear from a target, and any thread's flush completes the accesses of
// all. So what comes of windows is for each call that has said that it deals with them.
void AcquireFromTarget(std::span<const VectorClock::Time> times);
void JoinWindowCall(bool of_later_calls_too = false);

// Whether the clock would know the moment if its rank had only one lane.
bool KnowsButForLanes(const VectorClock& clock, Moment moment);

}  // namespace limpid::check

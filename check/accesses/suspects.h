#pragma once

#include "check/accesses/conflicts.h"

// A load that races may yet turn out to be a turn of a loop that polls. So it is reported only when
// a window is freed or the library stops, unless its stack has by then seen the write that it
// awaited.
namespace limpid::check::accesses {

void NotePoll(const Conflict& conflict);
bool HasPolled(const Access& load, Address address);
void Suspect(const Access& load, Address address, const Finding& finding);

}  // namespace limpid::check::accesses

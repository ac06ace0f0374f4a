#pragma once

#include "base/event.h"
#include "diag/wait_state.h"

namespace limpid::check {

// Tells the launcher that this thread is still in a wait, or still polls. `wait` has its start, its
// purpose and its needs.
void PublishWait(WaitState wait);

// Fragments sent and received so far.
int64_t TotalTraffic();

// Just before the launcher is told.
inline constinit Event<WaitState&> wait_publishing;

}  // namespace limpid::check

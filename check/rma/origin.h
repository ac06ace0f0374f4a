#pragma once

#include "osc/events.h"

// The origin's half of the search for races: it tells each target its clock and its completions.
namespace limpid::check::rma {

// Before the access is given this rank's clock.
inline constinit Event<const osc::Access&> preparing_access;

// Brings the target up to date, as each access does.
void TellClock(osc::Window& win, int target);

}  // namespace limpid::check::rma

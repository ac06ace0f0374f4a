#pragma once

#include "osc/exposure.h"

namespace limpid::check::rma {

// Whether all the user's memory of a window is still there, as far as is known. It reports nothing.
bool IsAlive(osc::Exposure& exposure);

}  // namespace limpid::check::rma

#pragma once

#include "memchecker/watch/core.h"

namespace limpid::watch {

// Adds the tool's calls to a block, which has no jump but at its end.
IRSB* Instrument(const IRSB& block, const VexGuestLayout& layout);

}  // namespace limpid::watch

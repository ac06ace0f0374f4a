#pragma once

#include "diag/call_site.h"

namespace limpid::check {

// A finding has the very store into a buffer of that call, so a comparison need not report it.
void NoteThatStoreIsNamed(StackId posted);

}  // namespace limpid::check

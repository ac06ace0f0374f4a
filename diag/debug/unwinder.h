#pragma once

#include "base/bytes.h"
#include "diag/call_site.h"

namespace limpid {

struct Unwound {
  StackId stack = 0;
  // Where the walk ended. The user's frames lie below it, and each thread and coroutine has its
  // own.
  Address root = 0;
};

// The stack of a call that is under way on this thread. The library lock must be held.
//
// A walk is remembered with the words of the stack that it read, and a later call that finds the
// same words there costs only their comparison. libunwind is not used since Memcheck reports its
// probes of the stack, and libgcc's unwinder takes over 4 µs for 20 frames.
Unwound Unwind(const CallSite& call);

}  // namespace limpid

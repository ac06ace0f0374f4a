#pragma once

#include <memory>
#include <vector>

#include "base/bytes.h"
#include "diag/call_site.h"

namespace limpid {

// A function of the user's, while it is in a call.
struct ActiveFrame {
  uint32_t code;  // Its StackDepot::FrameId.
  Address bias;   // Of its module.
  Address stack_pointer;
  Address frame_pointer;  // 0 unless it has one.
  Address callers_stack_pointer;
};

struct Unwound {
  StackId stack = 0;
  // Where the walk ended. The user's frames lie below it, and each thread and coroutine has its
  // own.
  Address root = 0;
  std::vector<ActiveFrame> frames = {};  // Innermost first.
};

// The stack of a call that is under way on this thread. The library lock must be held.
//
// A walk is remembered with the words of the stack that it read, and a later call that finds the
// same words there costs only their comparison. libunwind is not used since Memcheck reports its
// probes of the stack, and libgcc's unwinder takes over 4 µs for 20 frames.
std::shared_ptr<const Unwound> Unwind(const CallSite& call);

}  // namespace limpid

#pragma once

#include <span>
#include <vector>

#include "memchecker/watch/protocol.h"

namespace limpid::watch {

// The calls that are under way on a thread, as its calls and returns have told. Unwinding at each
// access would cost hundreds of nanoseconds.
class CallStack {
 public:
  // `slot` holds the return address.
  void Call(uintptr_t return_address, uintptr_t slot) {
    Return(slot + 1);
    frames_.push_back({slot, return_address, 0});
    lowest_ = slot < lowest_ ? slot : lowest_;
  }

  // Also ends the calls that longjmp or an exception has left.
  void Return(uintptr_t stack_pointer) {
    while (!frames_.empty() && frames_.back().slot < stack_pointer) frames_.pop_back();
  }

  // The top of a frame: 0 for the innermost.
  uintptr_t SlotOf(size_t depth) const {
    return depth < frames_.size() ? frames_[frames_.size() - 1 - depth].slot : UINTPTR_MAX;
  }

  // The lowest slot since the last time.
  uintptr_t TakeLowest();

  // Equal for equal calls, apart from recursion.
  uint32_t Callers() {
    if (frames_.empty()) return 0;
    return frames_.back().callers != 0 ? frames_.back().callers : NameCallers();
  }

 private:
  struct Frame {
    uintptr_t slot;
    uintptr_t return_address;
    uint32_t callers;  // 0 until it is needed.
  };

  uint32_t NameCallers();

  std::vector<Frame> frames_;
  uintptr_t lowest_ = UINTPTR_MAX;
};

uint32_t NumberOfInstruction(uintptr_t address);

// Each address is inside its line. Returns their number.
size_t ReadFrames(Site site, std::span<uintptr_t> addresses);

}  // namespace limpid::watch

#pragma once

#include <optional>
#include <string>

#include "base/pinned.h"
#include "diag/debug/unwinder.h"

namespace limpid {

// Lasts as long as a call into the library, and is made before that takes the library lock.
class StackScope : Pinned {
 public:
  StackScope();
  ~StackScope();

  // Taken on first use, with the library lock.
  const Unwound& Stack();

 private:
  std::string python_frames_;
  StackScope* outer_ = nullptr;
  std::optional<Unwound> unwound_;
};

// Of the calling thread's current call. It is unknown in the library's own threads.
const Unwound& UnwindCurrentCall();
inline StackId CurrentStack() { return UnwindCurrentCall().stack; }

}  // namespace limpid

#pragma once

#include <memory>
#include <string>

#include "base/pinned.h"
#include "diag/debug/unwinder.h"

namespace limpid {

// Lasts as long as a call into the library, and is made before that takes the library lock.
class StackScope : Pinned {
 public:
  StackScope();
  ~StackScope();

 private:
  friend const Unwound& UnwindCurrentCall();

  static const Unwound& TakeInnermost();

  // The stack of the innermost scope, once it has been taken.
  [[gnu::tls_model("initial-exec")]] static inline thread_local const Unwound* taken_ = nullptr;

  std::unique_ptr<std::string> python_frames_;
  StackScope* outer_ = nullptr;
  std::shared_ptr<const Unwound> unwound_;
};

// Of the calling thread's current call, taken on first use, with the library lock. It is unknown in
// the library's own threads.
inline const Unwound& UnwindCurrentCall() {
  return StackScope::taken_ != nullptr ? *StackScope::taken_ : StackScope::TakeInnermost();
}
inline StackId CurrentStack() { return UnwindCurrentCall().stack; }

}  // namespace limpid

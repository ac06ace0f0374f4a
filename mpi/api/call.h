#pragma once

#include <string_view>

#include "base/call_site.h"
#include "base/library_lock.h"
#include "mpi/object/error.h"
#include "mpi/object/error_handler.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

// The user's stay in the library, for the length of an entry point.
class Call : Pinned {
 public:
  [[gnu::always_inline]] Call(const char* function, const void* return_address)
      : outer_(current_call) {
    current_call = {function, return_address, kChecked ? __builtin_frame_address(0) : nullptr};
    LibraryLock::Acquire();
  }

  [[gnu::always_inline]] ~Call() {
    LibraryLock::WakeOtherThreads();
    LibraryLock::Release();
    current_call = outer_;
  }

  // In a catch block: keeps the library's error for Fail. A callback's exception goes on its way.
  void CaptureError();

  // After the catch block: runs the error handler, and returns the code. `scope` may be null.
  int Fail(ErrorScope* scope);

  int Unsupported(ErrorScope* scope);
  static int Unsupported();  // Without an error handler.

 private:
  const CallSite outer_;  // A callback may call MPI.
  std::unique_ptr<Error> error_;
};

[[noreturn]] void RaiseNotRunning();

inline void RequireRunning() {
  if (Runtime::phase.load(std::memory_order_relaxed) != Runtime::Phase::kRunning) RaiseNotRunning();
}

// Does what the error handler of `scope` asks for.
void HandleError(ErrorScope* scope, const Error& error);

}  // namespace limpid::mpi

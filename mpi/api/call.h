#pragma once

#include <string_view>

#include "base/call_site.h"
#include "base/library_lock.h"
#include "mpi/api/sections.h"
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
    if (foreign::current != nullptr) [[unlikely]]
      current_call = foreign::current->site;
    LibraryLock::Acquire();
  }

  [[gnu::always_inline]] ~Call() {
    if (foreign::current != nullptr && foreign::current->sections != nullptr) [[unlikely]]
      DropSectionTypes();
    LibraryLock::WakeOtherThreads();
    LibraryLock::Release();
    current_call = outer_;
  }

  // In a catch block: keeps the library's error for Fail. A callback's exception goes on its way.
  void CaptureError();

  // After the catch block: runs the error handler, and returns the code. `scope` may be null.
  int Fail(ErrorScope* scope);

  // The same for the tool interface, which has codes of its own and no handlers.
  int FailAsTool();

 private:
  const CallSite outer_;  // A callback may call MPI.
  std::unique_ptr<Error> error_;
};

[[noreturn]] void RaiseNotRunning();

inline void RequireRunning() {
  if (!Runtime::is_running.load(std::memory_order_relaxed)) RaiseNotRunning();
}

// Calls of MPI_T_init_thread, less those of MPI_T_finalize.
inline int tool_interface_users = 0;

inline void RequireToolInterface() {
  if (tool_interface_users == 0)
    Raise(MPI_T_ERR_NOT_INITIALIZED, "MPI_T_init_thread has not been called");
}

// Does what the error handler of `scope` asks for. Returns the code for the caller.
int HandleError(ErrorScope* scope, const Error& error);

}  // namespace limpid::mpi

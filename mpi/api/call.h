#pragma once

#include <string_view>

#include "base/library_lock.h"
#include "diag/call_site.h"
#include "diag/debug/current_stack.h"
#include "memchecker/watching.h"
#include "mpi/api/sections.h"
#include "mpi/object/error.h"
#include "mpi/object/error_handler.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

// The user's stay in the library, for the length of an entry point.
class Call : Pinned {
 public:
  [[gnu::always_inline]] Call(const char* function, const void* return_address) {
    current_call.function = function;
    current_call.return_address = return_address;
    if constexpr (kChecked) current_call.frame = __builtin_frame_address(0);
    if (foreign::current != nullptr) [[unlikely]]
      TakeForeignSite();
    if (kChecked || LibraryLock::enabled()) [[unlikely]]
      Lock();
  }

  [[gnu::always_inline]] ~Call() {
    if (kChecked || foreign::current != nullptr || LibraryLock::is_held()) [[unlikely]]
      Leave();
  }

  // In a catch block: keeps the library's error for Fail. A callback's exception goes on its way.
  static void CaptureError();

  // After the catch block: runs the error handler, and returns the code. `scope` may be null.
  static int Fail(ErrorScope* scope);

  // The same for the tool interface, which has codes of its own and no handlers.
  static int FailAsTool();

 private:
  static void TakeForeignSite();
  static void Lock();
  static void Leave();

  [[no_unique_address]] CheckedOnly<StackScope> stack_;
};

[[noreturn]] void RaiseNotRunning();

inline void RequireRunning() {
  if (!Runtime::is_running.load(std::memory_order_relaxed)) RaiseNotRunning();
  events::call_admitted();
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

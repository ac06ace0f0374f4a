#pragma once

#include <cstdint>

namespace limpid {

// A call of the user's into the library.
struct CallSite {
  const char* function = "";
  const void* return_address = nullptr;
  const void* frame = nullptr;  // Of the function that the user called. Debug build only.
};

// How long an operation needs the user's memory.
enum class Duration : uint8_t {
  kThisCall,  // The program cannot run before the operation ends.
  kPending,
};

// The calling thread's innermost call or, outside the library, its latest.
[[gnu::tls_model("initial-exec")]] inline thread_local CallSite current_call;

// A call with all its callers, in the StackDepot. 0 is an unknown call.
using StackId = uint32_t;

}  // namespace limpid

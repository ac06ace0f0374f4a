#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace limpid {

// A call of the user's into the library.
struct CallSite {
  const char* function = "";
  const void* return_address = nullptr;
  const void* frame = nullptr;  // The user's live stack lies above it. Debug build only.
};

// How long an operation needs the user's memory.
enum class Term : uint8_t {
  kThisCall,  // The program cannot run before the operation ends.
  kPending,
};

// The calling thread's innermost call.
[[gnu::tls_model("initial-exec")]] inline thread_local CallSite current_call;

// The next two load libunwind and libdw, which a job without errors never needs. Without those
// libraries, or without debug information, they fall back to module names and offsets.

// "halo.c:26".
std::string DescribeLocation(const void* return_address);

// The user's frames of the current call, innermost first, each as "exchange (halo.c:26)".
std::vector<std::string> DescribeUserStack();

}  // namespace limpid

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
enum class Duration : uint8_t {
  kThisCall,  // The program cannot run before the operation ends.
  kPending,
};

// The calling thread's innermost call or, outside the library, its latest.
[[gnu::tls_model("initial-exec")]] inline thread_local CallSite current_call;

// A place in a program that means the same to every process.
struct CodeAddress {
  static CodeAddress OfCall(const void* return_address);

  std::string module;  // Empty if the place is unknown.
  uint64_t offset = 0;
};

bool IsUnderValgrind();

// The user's frames of the current call, innermost first. It loads libunwind, which a job without
// errors never needs; without that library it gives just the first.
std::vector<CodeAddress> UserStack();

}  // namespace limpid

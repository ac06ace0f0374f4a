#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace limpid {

// A place in a program that means the same to every process, also once its module is unloaded.
struct CodeAddress {
  static CodeAddress Of(Address instruction);
  // The return address itself may belong to the line after the call.
  static CodeAddress OfCall(const void* return_address) {
    return Of(AddressOf(return_address) - 1);
  }

  bool is_script() const { return !script_function.empty(); }

  std::string module;  // Empty if the place is unknown.
  uint64_t offset = 0;
  // In an interpreted program, `module` is the source file and `offset` the line, below
  // the function's first line in its upper half.
  std::string script_function = {};
};

struct LoadedModule {
  const char* name = nullptr;  // Null for none, and empty for the program itself.
  Address bias = 0;
};

// It allocates nothing.
LoadedModule ModuleAt(Address instruction);

// The calling thread's frames, innermost first: the user's of the current call, or else all. This
// is slow; the checks use CurrentStack.
std::vector<CodeAddress> UserFrames();
std::vector<CodeAddress> AllFrames();

bool IsUnderValgrind();

}  // namespace limpid

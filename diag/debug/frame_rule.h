#pragma once

#include <cstdint>
#include <optional>

#include "base/bytes.h"

namespace limpid {

// How to get from a frame to its caller's on x86-64: what the module's .eh_frame says for one
// instruction, about the only registers that a walk needs.
struct FrameRule {
  enum class Base : uint8_t {
    kUnknown,
    kUnchanged,
    kStackPointer,
    kFramePointer,
    kCallersStackPointer,  // DWARF's canonical frame address.
  };

  struct Place {
    Base base = Base::kUnknown;
    int32_t offset = 0;
  };

  // Nothing if the instruction has no caller, or no rule of a form that compilers and libc write.
  static std::optional<FrameRule> At(Address instruction);

  Place stack_pointer;  // The caller's is this address or, if `is_stored`, what that holds.
  bool is_stored = false;
  Place frame_pointer{Base::kUnchanged};  // Where these two are saved.
  Place return_address;
  bool is_signal = false;  // The caller was interrupted at its return address.
};

}  // namespace limpid

#pragma once

#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "diag/call_site.h"

namespace limpid::memchecker {

// Watches whether a byte of user memory still belongs to the object that held it at first. The
// shadow cannot tell: freed, popped and lent memory all look alike there.
class Lifetime {
 public:
  enum class State : uint8_t { kAlive, kFreed, kOutOfScope };

  // The byte is addressable, or lent.
  explicit Lifetime(Address address);

  bool is_on_stack() const { return stack_root_ != 0; }

  // Whether one Check stands for both, as far as anything is known.
  bool EndsWith(const Lifetime& other) const {
    return heap_block_ == other.heap_block_ && stack_root_ == other.stack_root_;
  }

  // Freed memory shows only under Memcheck or AddressSanitizer.
  State Check() const;

  // With AddressSanitizer, the call that freed the memory. Otherwise 0.
  StackId FreeingCall() const;
  Address address() const { return address_; }
  // The block that has the byte. Empty unless Memcheck knows it.
  ConstBytes HeapBlock() const;

 private:
  Address FindHeapBlock() const;

  Address address_;
  Address heap_block_ = 0;  // Known only under Memcheck.
  Address stack_root_ = 0;  // Of the thread or coroutine on whose stack it is.
};

}  // namespace limpid::memchecker

#pragma once

#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "diag/finding.h"

namespace limpid::memchecker {

// Watches whether a byte of user memory still belongs to the object that held it at first. The
// shadow cannot tell: freed, popped and lent memory all look alike there.
class Lifetime {
 public:
  enum class State : uint8_t { kAlive, kFreed, kOutOfScope };

  // The byte is addressable, or lent.
  explicit Lifetime(Address address);

  bool is_on_stack() const { return stack_owner_ != nullptr; }

  // Freed memory shows only under Memcheck or AddressSanitizer.
  State Check() const;

  // Reports that `what` is gone, with the place where it was freed.
  void ReportEnd(State state, std::string_view what, Finding finding) const;

 private:
  Address FindHeapBlock() const;

  Address address_;
  Address heap_block_ = 0;  // Known only under Memcheck.
  const void* stack_owner_ = nullptr;
};

}  // namespace limpid::memchecker

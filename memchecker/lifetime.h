#pragma once

#include <cstdint>

#include "base/bytes.h"

namespace limpid::memchecker {

// Watches whether a byte of user memory still belongs to the object that held it at first. The
// shadow cannot tell: freed, popped and lent memory all look alike there.
class Lifetime {
 public:
  enum class State : uint8_t { kAlive, kFreed, kOutOfScope };

  explicit Lifetime(Address address);

  bool is_on_stack() const { return stack_owner_ != nullptr; }

  // Call it from inside an MPI call.
  State Check() const;

 private:
  Address address_;
  Address heap_block_ = 0;  // Known only under Memcheck.
  const void* stack_owner_ = nullptr;
};

}  // namespace limpid::memchecker

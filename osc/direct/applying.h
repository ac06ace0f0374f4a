#pragma once

#include <sys/types.h>

#include "base/futex.h"
#include "osc/direct/batch.h"

namespace limpid::osc {

// The two ways to do a batch's accesses. The target's `mutex` makes accumulates atomic.

struct BatchContents {
  std::span<const Batch::Record> records;
  const std::byte* operands;
  std::byte* results;
};

// Where the memory is mapped. Without a mutex, the caller has excluded other accumulates.
void ApplyHere(BatchContents batch, Mutex* mutex);

// At the origin, in few system calls. Returns false if the target's memory was not all mapped.
[[nodiscard]] bool ApplyAcross(BatchContents batch, pid_t target, Mutex& mutex);

}  // namespace limpid::osc

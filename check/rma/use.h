#pragma once

#include "check/vector_clock.h"
#include "diag/call_site.h"
#include "osc/access.h"

namespace limpid::check::rma {

using osc::Effect;

// Shared by the accesses that complete together.
struct Completion final : mpi::Object {
  explicit Completion(Moment its_moment = {0, VectorClock::kNever}) : moment(its_moment) {}

  Moment moment;
  uintptr_t mark = 0;  // For a listener.
};

// One use of a window's bytes: a remote access, or a store of the target's own.
struct Use {
  bool operator==(const Use&) const = default;

  bool is_write() const { return is_store || effect.has_operand(); }
  bool is_atomic() const { return !is_store && effect.is_atomic(); }

  bool is_passive() const { return !is_store && active_epoch == 0; }

  int rank;  // Of the job.
  bool is_store = false;
  bool is_operand = false;  // The rank reads its own window for an operation of its own.

  Effect effect{};
  StackId stack = 0;  // In its rank's depot. For a store, the call that noticed it.
  uint32_t element_size = 1;
  uint32_t phase = 0;  // The address of an element, modulo its size.

  uint64_t active_epoch = 0;  // Equal for the accesses of one, and 0 for all other uses.
  mpi::Ref<Completion> completed;
};

}  // namespace limpid::check::rma

#pragma once

#include <memory>

#include "base/build.h"
#include "memchecker/loan.h"
#include "memchecker/shadow.h"
#include "mpi/datatype/buffer.h"
#include "mpi/datatype/footprint.h"
#include "mpi/events/calls.h"

// The one place where user memory is lent. An operation's body passes each of the user's buffers
// through Begin, and gives only the result to the layers below. In the optimized build these
// classes are empty, and Begin returns its argument.
namespace limpid::mpi {

template <class Loan>
class Lent {
 protected:
  struct State {
    State(const ConstBuffer& buffer, Duration duration)
        : footprint(buffer), loan(footprint, duration) {}

    BufferFootprint footprint;
    Loan loan;
  };

  template <class AnyBuffer>
  AnyBuffer Lend(const AnyBuffer& buffer, Duration duration) {
    if constexpr (kChecked) {
      state_->reset();
      if (buffer.size() != 0 && Loan::HasWork(duration)) {
        auto* state = new State(buffer, duration);  // make_unique would clutter Valgrind's stacks.
        state_->reset(state);
        const Loan& loan = state->loan;
        if (loan.has_stand_in()) return AnyBuffer(loan.stand_in());
      }
    }
    return buffer;
  }

  template <class Action>
  void WithLoan(const Action& action) {
    if constexpr (kChecked) {
      if (*state_) action((*state_)->loan);
    }
  }

  // Without a report, whatever has happened to the memory.
  void Drop() {
    if constexpr (kChecked) state_->reset();
  }

 private:
  [[no_unique_address]] CheckedOnly<std::unique_ptr<State>> state_;
};

class LentInput : Lent<memchecker::ReadLoan> {
 public:
  // With `must_be_defined`, undefined bytes are reported now, since no later use could be.
  ConstBuffer Begin(const ConstBuffer& buffer, Duration duration, bool must_be_defined = false) {
    const ConstBuffer usable = Lend(buffer, duration);
    if (must_be_defined) WithLoan([](auto& loan) { loan.RequireDefined(); });
    return usable;
  }

  bool IsDefined() {
    bool defined = true;
    WithLoan([&](auto& loan) { defined = loan.IsDefined(); });
    return defined;
  }

  // See ReadLoan.
  bool TryAbsorb(LentInput& other) {
    bool has = false;
    WithLoan(
        [&](auto& own) { other.WithLoan([&](auto& theirs) { has = own.TryAbsorb(theirs); }); });
    return has;
  }

  // Gives the memory back unchecked, while the operation goes on with the stand-in.
  void Waive() {
    WithLoan([](auto& loan) { loan.Waive(); });
  }

  // When the user learns that the operation is complete. May be called again, or never.
  void End() {
    WithLoan([](auto& loan) { loan.Return(); });
    Drop();
  }
};

class LentOutput : Lent<memchecker::WriteLoan> {
 public:
  Buffer Begin(const Buffer& buffer, Duration duration) {
    events::output_given(buffer);
    return Lend(buffer, duration);
  }

  // When the user learns that the operation has written `size` packed bytes. May be called again;
  // if it never is, nothing was written. Returns whether any of those bytes is undefined.
  bool End(Count size) {
    bool has_undefined = false;
    WithLoan([&](auto& loan) { has_undefined = loan.Deliver(size); });
    Drop();
    return has_undefined;
  }
};

// For an operation with one of each that does not run a Schedule on both.
inline void AnnounceBuffers(const ConstBuffer& input, const ConstBuffer& output) {
  bool overlap = false;
  events::buffers_given({&input, 1}, {&output, 1}, overlap);
}

static_assert(kChecked || (std::is_empty_v<LentInput> && std::is_empty_v<LentOutput>));

}  // namespace limpid::mpi

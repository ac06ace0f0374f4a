#pragma once

#include <map>
#include <memory>
#include <vector>

#include "check/vector_clock.h"
#include "diag/call_site.h"
#include "osc/access.h"

namespace limpid::check::rma {

using osc::Effect;

// Shared by the accesses that complete together.
struct Completion {
  Moment moment{0, VectorClock::kNever};
  uintptr_t mark = 0;  // For a listener.
};

// One use of a window's bytes: a remote access, or a store of the target's own.
struct Use {
  bool operator==(const Use&) const = default;

  bool is_write() const { return is_store || effect.has_operand(); }
  bool is_atomic() const { return !is_store && effect.kind >= Effect::Kind::kAccumulate; }

  bool is_passive() const { return !is_store && active_epoch == 0; }

  int rank;  // Of the job.
  bool is_store = false;
  bool is_operand = false;  // The rank reads its own window for an operation of its own.

  Effect effect{};
  StackId stack = 0;  // In its rank's depot. For a store, the call that noticed it.
  uint32_t element_size = 1;
  uint32_t phase = 0;  // The address of an element, modulo its size.

  uint64_t active_epoch = 0;  // Equal for the accesses of one, and 0 for all other uses.
  std::shared_ptr<Completion> completed;
};

// Of two uses that race by the clocks: whether no order outside MPI could excuse them.
bool IsCertainRace(const Use& earlier, const Use& later);

// For each byte of a window, the uses that a later one may race with: the last write, and since
// then the last use of each kind by each rank. So its size follows the window, not the run time.
class AccessHistory {
 public:
  using RaceHandler = FunctionRef<void(const Use& earlier, const Use& later, Address first_byte)>;

  explicit AccessHistory(int own_rank) : own_rank_(own_rank) {}

  // `clock` is that of the use's rank when it began.
  void Add(ConstBytes range, const Use& use, const VectorClock& clock, RaceHandler on_race);

  void Forget(ConstBytes range);
  // Whether all its bytes have the same history.
  bool IsUniform(ConstBytes range) const;

  size_t segments() const { return segments_.size(); }
  // Forgets what is complete and, if that is not enough, everything.
  void ShrinkTo(size_t segments);

 private:
  struct Segment {
    Address end;
    std::vector<Use> uses;
  };
  using Segments = std::map<Address, Segment>;

  // Returns the first segment from `address` on, after splitting any that straddles it.
  Segments::iterator SplitAt(Address address);

  // With neighbours that have the same uses, so that an array filled piece by piece takes one.
  void JoinAround(Segments::iterator segment);

  int own_rank_;
  Segments segments_;
};

}  // namespace limpid::check::rma

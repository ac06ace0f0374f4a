#pragma once

#include "check/rma/store_log.h"
#include "check/rma/use_map.h"

namespace limpid::check::rma {

// Of two uses that race by the clocks: whether no order outside MPI could excuse them.
bool IsCertainRace(const Use& earlier, const Use& later);

// For each byte of a window, the uses that a later one may race with: the last write, and since
// then the last use of each kind by each rank. So its size follows the window, not the run time.
class AccessHistory : Pinned {
 public:
  using RaceHandler = FunctionRef<void(const Use& earlier, const Use& later, Address first_byte)>;

  explicit AccessHistory(int own_rank) : own_rank_(own_rank) {}

  // `clock` is that of the use's rank when it began.
  void Add(const mpi::Blocks& blocks, const Use& use, const VectorClock& clock,
           RaceHandler on_race);

  // For a store of the target's, which has used only the bytes that differ.
  void AddStore(const Change& change, const Use& store, const VectorClock& clock,
                RaceHandler on_race);

  void Forget(ConstBytes range);

  size_t memory() const { return uses_.memory(); }
  // Forgets what is complete and, if that is not enough, everything.
  void ShrinkTo(size_t memory);

 private:
  // The latest change of a byte's uses, which a loop's next access tends to repeat.
  struct Step {
    Uses::Entry entry{};
    UseMap::Value before;
    UseMap::Value after;
  };

  // The blocks ascend, and do not overlap.
  void AddApart(const mpi::Blocks& blocks, const Use& use, const VectorClock& clock,
                RaceHandler on_race);
  void FindRacesWithStores(const mpi::Blocks& blocks, const Use& use, const VectorClock& clock,
                           RaceHandler on_race) const;
  // Only the bytes that `is_used` count.
  void FindRacesWithAccesses(Address start, Address end, FunctionRef<bool(Address)> is_used,
                             const Use& use, const VectorClock& clock, RaceHandler on_race) const;
  bool MayRace(const Uses& earlier, const Use& use, const VectorClock& clock) const;
  const UseMap::Value& After(const Uses* before, const Use& use);

  int own_rank_;
  UseMap uses_;
  Step latest_step_;
  StoreLog stores_;
};

}  // namespace limpid::check::rma

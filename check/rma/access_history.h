#pragma once

#include <map>
#include <vector>

#include "check/rma/store_log.h"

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
  void Add(ConstBytes range, const Use& use, const VectorClock& clock, RaceHandler on_race);

  // For a store of the target's, which has used only the bytes that differ.
  void AddStore(const Change& change, const Use& store, const VectorClock& clock,
                RaceHandler on_race);

  void Forget(ConstBytes range);

  size_t segments() const { return segments_.size(); }
  // Forgets what is complete and, if that is not enough, everything.
  void ShrinkTo(size_t segments);

 private:
  struct Entry {
    bool operator==(const Entry&) const = default;

    Use use;
    uint64_t stores_before;  // A later store takes its place in the bytes that it changes.
  };
  struct Segment {
    Address end;
    std::vector<Entry> uses;
  };
  using Segments = std::map<Address, Segment>;

  // Returns the first segment from `address` on, after splitting any that straddles it.
  Segments::iterator SplitAt(Address address);

  // With neighbours that have the same uses, so that an array filled piece by piece takes one.
  void JoinAround(Segments::iterator segment);

  int own_rank_;
  Segments segments_;
  Segments::iterator cursor_ = segments_.end();  // After the last use, where the next tends to be.
  StoreLog stores_;
};

}  // namespace limpid::check::rma

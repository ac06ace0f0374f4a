#pragma once

#include <array>
#include <map>
#include <vector>

#include "check/rma/use.h"

namespace limpid::check::rma {

// Some memory, by two copies of it from different times.
struct Change {
  bool Has(Address byte) const { return before[byte - start] != now[byte - start]; }

  Address start;
  Address end;
  const std::byte* before;
  const std::byte* now;
};

// For each byte, the last store of the target's own that changed it. Filling an array leaves some
// bytes of each element as they were, so a list of ranges would have an entry for each.
class StoreLog {
 public:
  void Add(const Change& change, const Use& store);
  void Forget(Address start, Address end);

  // Whether any store near these bytes is one that `clock` does not follow.
  bool HasUnordered(ConstBytes range, const VectorClock& clock) const;
  // Visits the bytes of such stores. The visitor returns whether it has seen enough of that store.
  void ForEachUnordered(ConstBytes range, const VectorClock& clock,
                        FunctionRef<bool(const Use& store, Address byte)> visit) const;

  uint64_t count() const { return count_; }
  // Whether it has changed since count() was `count`.
  bool HasChangedSince(Address byte, uint64_t count) const;

 private:
  static constexpr size_t kBlockSize = 1024;

  struct Store {
    Use use;
    uint64_t serial;
  };

  struct Block {
    void DropOverwritten();

    std::array<uint16_t, kBlockSize> store_of{};  // One more than an index, or 0.
    std::vector<Store> stores;
    size_t live_stores = 0;  // When they were last counted.
    Moment latest;           // All are one rank's, so whoever follows this follows them all.
  };

  std::map<Address, Block> blocks_;
  uint64_t count_ = 0;
  Moment latest_;
};

}  // namespace limpid::check::rma

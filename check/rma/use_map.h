#pragma once

#include <map>
#include <memory>
#include <vector>

#include "check/rma/use.h"

namespace limpid::check::rma {

// What is remembered of a byte. It never changes, and many bytes share it.
struct Uses final : mpi::Object {
  struct Entry {
    bool operator==(const Entry&) const = default;

    Use use;
    uint64_t stores_before;  // A later store takes its place in the bytes that it changes.
  };

  std::vector<Entry> entries;
};

// The Uses of each byte of memory, or null. A page whose bytes are alike takes constant time and
// room, and any other two bytes for each that it has, near those that differ.
class UseMap : Pinned {
 public:
  using Value = mpi::Ref<const Uses>;
  // It may read the map, in which nothing from `from` on has changed yet.
  using Change = FunctionRef<Value(const Uses* old, Address from)>;
  using Filter = FunctionRef<bool(const Uses&)>;

  UseMap();
  ~UseMap();

  // Replaces the values of `blocks`, which ascend and do not overlap. It asks once for each old
  // value in a page.
  void Update(const mpi::Blocks& blocks, Change change);

  const Uses* At(Address byte) const;
  // Visits the longest runs of one value, among those that pass the filter.
  void ForEachRun(Address start, Address end, Filter filter,
                  FunctionRef<void(const Uses&, Address start, Address end)> visit) const;

  void Erase(Address start, Address end);
  void KeepOnly(Filter filter);

  // An estimate, in bytes.
  size_t memory() const { return memory_; }

 private:
  class Mosaic;

  struct Page {
    size_t memory() const;

    Value whole;  // Unless it has a mosaic.
    std::unique_ptr<Mosaic> mosaic;
  };
  using Pages = std::map<Address, Page>;

  Pages::iterator PageAt(Address start);
  void UpdateInPage(const mpi::Blocks& blocks, Change change);
  // Ends a change of a page, whose memory is not counted meanwhile.
  void Settle(Pages::iterator entry);

  Pages pages_;
  Pages::iterator latest_ = pages_.end();
  size_t memory_ = 0;
};

}  // namespace limpid::check::rma

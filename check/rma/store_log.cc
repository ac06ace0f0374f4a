#include "check/rma/store_log.h"

#include <algorithm>
#include <cstring>

namespace limpid::check::rma {

void StoreLog::Block::DropOverwritten() {
  std::vector<Store> kept;
  std::vector<uint16_t> renumbered(stores.size() + 1);
  for (uint16_t& number : store_of) {
    if (number != 0 && renumbered[number] == 0) {
      kept.push_back(std::move(stores[number - 1]));
      renumbered[number] = static_cast<uint16_t>(kept.size());
    }
    number = renumbered[number];
  }
  stores = std::move(kept);
  live_stores = stores.size();
}

void StoreLog::Add(const Change& change, const Use& store) {
  constexpr size_t kLeastGarbage = 8;
  ++count_;
  if (store.completed->moment.time > latest_.time) latest_ = store.completed->moment;
  for (Address start = change.start, size = 0; start < change.end; start += size) {
    const size_t offset = start % kBlockSize;
    size = std::min(change.end - start, kBlockSize - offset);
    const std::byte* const before = change.before + (start - change.start);
    const std::byte* const now = change.now + (start - change.start);
    if (std::memcmp(before, now, size) == 0) continue;
    Block& block = blocks_[start - offset];
    if (block.stores.size() > 2 * block.live_stores + kLeastGarbage) block.DropOverwritten();
    block.stores.push_back({store, count_});
    if (store.completed->moment.time > block.latest.time) block.latest = store.completed->moment;
    const auto number = static_cast<uint16_t>(block.stores.size());
    uint16_t* const store_of = &block.store_of[offset];
    for (size_t i = 0; i < size; ++i) store_of[i] = before[i] != now[i] ? number : store_of[i];
  }
}

void StoreLog::Forget(Address start, Address end) {
  auto block = blocks_.lower_bound(start - start % kBlockSize);
  while (block != blocks_.end() && block->first < end) {
    const size_t first = std::max(start, block->first) - block->first;
    const size_t size = std::min(end - block->first, kBlockSize) - first;
    std::fill_n(&block->second.store_of[first], size, 0);
    block = size == kBlockSize ? blocks_.erase(block) : std::next(block);
  }
}

bool StoreLog::HasUnordered(ConstBytes range, const VectorClock& clock) const {
  if (latest_.IsKnownTo(clock)) return false;
  const Address start = AddressOf(range.data());
  for (auto entry = blocks_.lower_bound(start - start % kBlockSize);
       entry != blocks_.end() && entry->first < start + range.size(); ++entry) {
    if (!entry->second.latest.IsKnownTo(clock)) return true;
  }
  return false;
}

void StoreLog::ForEachUnordered(ConstBytes range, const VectorClock& clock,
                                FunctionRef<bool(const Use&, Address)> visit) const {
  const Address start = AddressOf(range.data());
  const Address end = start + range.size();
  uint64_t visited = 0;
  for (auto entry = blocks_.lower_bound(start - start % kBlockSize);
       entry != blocks_.end() && entry->first < end; ++entry) {
    const auto& [base, block] = *entry;
    if (block.latest.IsKnownTo(clock)) continue;
    for (Address byte = std::max(start, base); byte < std::min(end, base + kBlockSize); ++byte) {
      if (block.store_of[byte - base] == 0) continue;
      const Store& store = block.stores[block.store_of[byte - base] - 1];
      if (store.serial != visited && !store.use.completed->moment.IsKnownTo(clock) &&
          visit(store.use, byte))
        visited = store.serial;
    }
  }
}

bool StoreLog::HasChangedSince(Address byte, uint64_t count) const {
  const auto entry = blocks_.find(byte - byte % kBlockSize);
  if (entry == blocks_.end()) return false;
  const uint16_t number = entry->second.store_of[byte % kBlockSize];
  return number != 0 && entry->second.stores[number - 1].serial > count;
}

}  // namespace limpid::check::rma

#pragma once

#include <bit>
#include <memory>
#include <utility>

#include "base/function_ref.h"
#include "base/list.h"
#include "mpi/pml/envelope.h"

namespace limpid::mpi::pml {

template <class T>
struct MatchEntry {
  Envelope key{};
  T* item = nullptr;
  Link<MatchEntry> link{this};
};

// A first-in, first-out queue for each envelope, at constant cost however many entries wait.
template <class T>
class MatchTable {
 public:
  using Entry = MatchEntry<T>;

  bool empty() const { return size_ == 0; }
  size_t size() const { return size_; }

  void Insert(Entry& entry, T& item, Envelope key) {
    if (++size_ > bucket_count_) Grow();
    entry.key = key;
    entry.item = &item;
    BucketFor(key).PushBack(entry.link);
  }

  void Erase(Entry& entry) {
    entry.link.Unlink();
    --size_;
  }

  void ForEach(FunctionRef<void(const T&)> visit) const {
    for (size_t i = 0; i < bucket_count_; ++i)
      buckets_[i].ForEach([&](const Entry& entry) { visit(*entry.item); });
  }

  T* First(const Envelope& key) const {
    if (empty()) return nullptr;
    const Entry* entry = BucketFor(key).Find([&](const Entry& e) { return e.key == key; });
    return entry == nullptr ? nullptr : entry->item;
  }

 private:
  List<Entry>& BucketFor(const Envelope& key) const {
    constexpr uint64_t kMixer = 0x9E3779B97F4A7C15;
    // Consecutive values spread best from the lowest bits, and tags vary most.
    const uint64_t source = uint64_t{static_cast<uint32_t>(key.source)} << 24;
    const uint64_t tag = static_cast<uint32_t>(key.tag);
    return buckets_[((std::rotl(key.context, 44) + source + tag) * kMixer) >> shift_];
  }

  [[gnu::noinline]] void Grow() {
    constexpr int kGrowthBits = 3;
    const size_t old_count = bucket_count_;
    const auto old =
        std::exchange(buckets_, std::make_unique<List<Entry>[]>(old_count << kGrowthBits));
    bucket_count_ <<= kGrowthBits;
    shift_ -= kGrowthBits;
    for (size_t i = 0; i < old_count; ++i) {
      old[i].ForEach([&](Entry& entry) {
        entry.link.Unlink();
        BucketFor(entry.key).PushBack(entry.link);
      });
    }
  }

  size_t size_ = 0;
  size_t bucket_count_ = 64;
  int shift_ = 64 - 6;
  std::unique_ptr<List<Entry>[]> buckets_ = std::make_unique<List<Entry>[]>(bucket_count_);
};

}  // namespace limpid::mpi::pml

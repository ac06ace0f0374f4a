#pragma once

#include <cstdint>
#include <vector>

#include "base/error.h"

namespace limpid {

// Names objects by 30-bit ids: an index, and above it a generation that tells a stale id from the
// slot's later tenants. No id is below kCapacity. The table does not own the objects.
template <class T>
class SlotTable {
 public:
  using Id = uint32_t;
  static constexpr Id kCapacity = Id{1} << 22;

  Id Insert(T* object) {
    if (first_free_ == kNone) Grow();
    Slot& slot = slots_[first_free_];
    first_free_ = slot.next_free;
    slot.object = object;
    return slot.id;
  }

  // Null unless `id` is in use.
  T* Find(uint64_t id) const {
    const size_t index = id % kCapacity;
    return index < size_ && slots_[index].id == id ? slots_[index].object : nullptr;
  }

  void Erase(Id id) {
    const Id index = id % kCapacity;
    const bool wraps = id >= kLastGeneration * kCapacity;
    slots_[index] = {nullptr, (wraps ? index : id) + kCapacity, first_free_};
    first_free_ = index;
  }

  std::vector<T*> All() const {
    std::vector<T*> objects;
    for (const Slot& slot : slots_) {
      if (slot.object != nullptr) objects.push_back(slot.object);
    }
    return objects;
  }

 private:
  static constexpr Id kLastGeneration = 255;
  static constexpr Id kNone = kCapacity;

  struct Slot {
    T* object;
    Id id;
    Id next_free;
  };

  [[gnu::noinline]] void Grow() {
    const auto index = static_cast<Id>(slots_.size());
    if (index == kCapacity) Fail("more than ", kCapacity, " objects of one kind are in use");
    slots_.push_back({nullptr, kCapacity + index, kNone});
    first_free_ = index;
    ++size_;
  }

  std::vector<Slot> slots_;
  Id size_ = 0;  // Of `slots_`, which would have to compute it.
  Id first_free_ = kNone;
};

}  // namespace limpid

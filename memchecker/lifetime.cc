#include "memchecker/lifetime.h"

#include <malloc.h>

#include <map>

#include "base/descriptor.h"
#include "diag/debug/current_stack.h"
#include "diag/stack_depot.h"
#include "memchecker/address_sanitizer.h"
#include "memchecker/loan.h"
#include "memchecker/shadow.h"

namespace limpid::memchecker {
namespace {

// Memcheck's malloc_usable_size takes any address, and is 0 unless a live block starts there.
size_t HeapBlockSize(Address start) { return malloc_usable_size(PointerTo(start)); }

// The last byte in the range that is not addressable, or 0.
Address LastHoleIn(Address start, Address end) {
  Address hole = 0;
  for (Address next = start; next < end; next = hole + 1) {
    const Address stop = next + AddressablePrefix(BytesAt(next, end - next));
    if (stop == end) break;
    hole = stop;
  }
  return hole;
}

// The last hole before `address`, or 0 if there is none from `floor` on. Memcheck gives a block of
// over 4 MiB pages of its own, the first of which starts with a hole; so far off, it looks only
// there.
Address LastHoleBefore(Address address, Address floor) {
  constexpr size_t kNear = 8 << 20;
  Address end = address;
  for (size_t reach = 64; reach <= kNear && end > floor; reach *= 2) {
    const Address start = address - std::min(reach, address - floor);
    if (const Address hole = LastHoleIn(start, end)) return hole;
    end = start;
  }
  for (Address page = end / PageSize() * PageSize(); page > floor; page -= PageSize()) {
    if (!IsAddressable(BytesAt(page, 1))) return LastHoleIn(page, std::min(end, page + kNear));
  }
  return 0;
}

// Stretches that were searched, by their last address: finding a start takes linear time.
struct Stretch {
  Address first;
  Address block;  // 0 outside the heap.
};
std::map<Address, Stretch> searched;

// With AddressSanitizer: the frames that freed the block around `address`, if any did.
std::vector<void*> FreeingStack(Address address) {
  std::vector<void*> frames(64);
  int thread = 0;
  frames.resize(
      __asan_get_free_stack == nullptr
          ? 0
          : __asan_get_free_stack(PointerTo(address), frames.data(), frames.size(), &thread));
  return frames;
}

}  // namespace

Lifetime::Lifetime(Address address) : address_(address) {
  const Address root = UnwindCurrentCall().root;
  if (AddressOf(current_call.frame) < address && address < root) {
    stack_root_ = root;
  } else if (Tracking()) {
    heap_block_ = FindHeapBlock();
  }
}

Address Lifetime::FindHeapBlock() const {
  constexpr size_t kMaxSearched = 1024;
  if (HeapBlockSize(address_) != 0) return address_;
  const auto holds = [&](Address block) {
    return block != 0 && address_ - block < HeapBlockSize(block);
  };
  const auto known = searched.lower_bound(address_);
  if (known != searched.end() && known->second.first <= address_) {
    if (known->second.block == 0 || holds(known->second.block)) return known->second.block;
  }
  const bool follows_other = known != searched.begin() && std::prev(known)->second.block == 0;
  const Address floor = follows_other ? std::prev(known)->first : 1;
  const Address hole = LastHoleBefore(address_, floor);
  Address block = hole + 1;
  if (const Loan* neighbour = Registration::FindWriter(BytesAt(hole, 1))) {
    const std::optional<Lifetime>& lifetime = neighbour->lifetime();
    block = lifetime ? lifetime->heap_block_ : 0;
  }
  if (searched.size() == kMaxSearched) searched.clear();
  if (!holds(block)) {
    constexpr Address kAssumedReach = 1 << 20;  // Of static or mapped memory past the address.
    searched[address_ + kAssumedReach] = {hole == 0 ? floor : hole + 1, 0};
    return 0;
  }
  searched[block + HeapBlockSize(block) - 1] = {block, block};
  return block;
}

ConstBytes Lifetime::HeapBlock() const {
  return heap_block_ == 0 ? ConstBytes() : BytesAt(heap_block_, HeapBlockSize(heap_block_));
}

Lifetime::State Lifetime::Check() const {
  if (heap_block_ != 0 && HeapBlockSize(heap_block_) == 0) return State::kFreed;
  if (!is_on_stack()) {
    return __asan_get_free_stack == nullptr || FreeingStack(address_).empty() ? State::kAlive
                                                                              : State::kFreed;
  }
  // A call from another thread or from a coroutine says nothing about this stack.
  return address_ < AddressOf(current_call.frame) && UnwindCurrentCall().root == stack_root_
             ? State::kOutOfScope
             : State::kAlive;
}

StackId Lifetime::FreeingCall() const {
  const std::vector<void*> addresses = FreeingStack(address_);
  std::vector<CodeAddress> frames;
  for (size_t i = 1; i < addresses.size(); ++i)
    frames.push_back(CodeAddress::Of(AddressOf(addresses[i])));
  return frames.empty() ? 0 : StackDepot::Get().Intern("free", frames);
}

}  // namespace limpid::memchecker

#include "memchecker/lifetime.h"

#include <malloc.h>
#include <pthread.h>

#include <map>

#include "diag/call_site.h"
#include "memchecker/address_sanitizer.h"
#include "memchecker/loan.h"
#include "memchecker/reporting.h"
#include "memchecker/shadow.h"

namespace limpid::memchecker {
namespace {

struct StackBounds {
  bool Contains(Address address) const { return address - low < size; }

  Address low = 0;
  size_t size = 0;
};

const StackBounds& ThisThreadsStack() {
  [[gnu::tls_model("initial-exec")]] static thread_local StackBounds bounds;
  pthread_attr_t attributes;
  if (bounds.size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* low = nullptr;
    pthread_attr_getstack(&attributes, &low, &bounds.size);
    pthread_attr_destroy(&attributes);
    bounds.low = AddressOf(low);
  }
  return bounds;
}

// Memcheck's malloc_usable_size takes any address, and is 0 unless a live block starts there.
size_t HeapBlockSize(Address start) { return malloc_usable_size(PointerTo(start)); }

// The last byte before `address` that is not addressable, or 0 if none is near.
Address LastHoleBefore(Address address) {
  constexpr size_t kFarthest = 64 << 20;
  Address end = address;
  for (size_t reach = 64; reach <= kFarthest && reach < address; reach *= 2) {
    Address hole = 0;
    for (Address next = address - reach; next < end; next = hole + 1) {
      const Address stop = next + AddressablePrefix(BytesAt(next, end - next));
      if (stop == end) break;
      hole = stop;
    }
    if (hole != 0) return hole;
    end = address - reach;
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
  std::vector<void*> frames(4);
  int thread = 0;
  frames.resize(
      __asan_get_free_stack == nullptr
          ? 0
          : __asan_get_free_stack(PointerTo(address), frames.data(), frames.size(), &thread));
  return frames;
}

// Valgrind's report of this names the place. The launcher knows the function by its name.
[[gnu::noinline]] void ShowWhereFreed(Address address) {
  if (!RequireAddressable(BytesAt(address, 1))) asm volatile("");  // Not a tail call.
}

}  // namespace

Lifetime::Lifetime(Address address) : address_(address) {
  const StackBounds& stack = ThisThreadsStack();
  const Address frame = AddressOf(current_call.frame);
  if (stack.Contains(address) && stack.Contains(frame) && address > frame) {
    stack_owner_ = &stack;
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
  if (const auto known = searched.lower_bound(address_);
      known != searched.end() && known->second.first <= address_) {
    if (known->second.block == 0 || holds(known->second.block)) return known->second.block;
  }
  const Address hole = LastHoleBefore(address_);
  Address block = hole + 1;
  if (const Loan* neighbour = Registration::FindWriter(BytesAt(hole, 1))) {
    const std::optional<Lifetime>& lifetime = neighbour->lifetime();
    block = lifetime ? lifetime->heap_block_ : 0;
  }
  if (searched.size() == kMaxSearched) searched.clear();
  if (!holds(block)) {
    constexpr Address kAssumedReach = 1 << 20;  // Of static or mapped memory past the address.
    searched[address_ + kAssumedReach] = {hole == 0 ? address_ : hole + 1, 0};
    return 0;
  }
  searched[block + HeapBlockSize(block) - 1] = {block, block};
  return block;
}

Lifetime::State Lifetime::Check() const {
  if (heap_block_ != 0 && HeapBlockSize(heap_block_) == 0) return State::kFreed;
  if (!is_on_stack()) {
    return __asan_get_free_stack == nullptr || FreeingStack(address_).empty() ? State::kAlive
                                                                              : State::kFreed;
  }
  const StackBounds& stack = ThisThreadsStack();
  const Address frame = AddressOf(current_call.frame);
  // A call from another thread or from a coroutine says nothing about this stack.
  return stack_owner_ == &stack && stack.Contains(frame) && address_ < frame ? State::kOutOfScope
                                                                             : State::kAlive;
}

void Lifetime::ReportEnd(State state, std::string_view what, Finding finding) const {
  const bool freed = state == State::kFreed;
  finding.kind += freed ? "-freed" : "-out-of-scope";
  finding.summary = Cat(what, freed ? " was freed" : " went out of scope");
  if (const std::vector<void*> frames = FreeingStack(address_); frames.size() > 1) {
    finding.steps.push_back({"freed", SiteOf({"free", static_cast<char*>(frames[1]) + 1})});
  }
  Report(finding);
  if (freed && Tracking() && finding.severity == Finding::Severity::kError)
    ShowWhereFreed(address_);
}

}  // namespace limpid::memchecker

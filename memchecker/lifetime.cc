#include "memchecker/lifetime.h"

#include <malloc.h>
#include <pthread.h>

#include "base/call_site.h"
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

}  // namespace

Lifetime::Lifetime(Address address) : address_(address) {
  const StackBounds& stack = ThisThreadsStack();
  const Address frame = AddressOf(current_call.frame);
  if (stack.Contains(address) && stack.Contains(frame) && address > frame) {
    stack_owner_ = &stack;
  } else if (Tracking() && HeapBlockSize(address) != 0) {
    heap_block_ = address;
  }
}

Lifetime::State Lifetime::Check() const {
  if (heap_block_ != 0 && HeapBlockSize(heap_block_) == 0) return State::kFreed;
  const StackBounds& stack = ThisThreadsStack();
  const Address frame = AddressOf(current_call.frame);
  // A call from another thread or from a coroutine says nothing about this stack.
  if (stack_owner_ == &stack && stack.Contains(frame) && address_ < frame) {
    return State::kOutOfScope;
  }
  return State::kAlive;
}

}  // namespace limpid::memchecker

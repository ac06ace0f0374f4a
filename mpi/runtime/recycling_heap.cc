// The shared libraries' own operator new. Most blocks live for one call or one request, so those
// that are freed under the library lock are kept for the next, by size. All come from malloc, and
// the debug build keeps none under the tools that must see each.

#include <malloc.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <new>
#include <utility>

#include "base/library_lock.h"
#include "memchecker/shadow.h"
#include "memchecker/watching.h"

namespace limpid {
namespace {

constexpr size_t kSmallStep = 16;
constexpr size_t kLargestSmall = 1024;
constexpr size_t kLargest = 4 << 20;
constexpr size_t kMostKept = 16 << 20;

struct SizeClass {
  size_t index;
  size_t size;
};

// Large ones come in four sizes for each power of two.
constexpr SizeClass ClassOf(size_t size) {
  if (size <= kLargestSmall) {
    // As glibc's, whose blocks have a word before them.
    const size_t steps = (size + sizeof(size_t) - 1) / kSmallStep;
    return {steps, steps * kSmallStep + sizeof(size_t)};
  }
  const size_t shift = std::bit_width(size - 1) - 3;
  const size_t steps = ((size - 1) >> shift) + 1;
  return {kLargestSmall / kSmallStep + 4 * (shift - std::bit_width(kLargestSmall) + 3) + steps - 4,
          steps << shift};
}
static_assert(ClassOf(kLargestSmall + 1).index == ClassOf(kLargestSmall).index + 1 &&
              ClassOf(kLargestSmall + 1).size == 1280 && ClassOf(kLargest).size == kLargest);

struct Spare {
  Spare* next;
};

constinit std::array<Spare*, ClassOf(kLargest).index + 1> spares{};
constinit size_t kept = 0;

[[gnu::always_inline]] inline bool Recycles() {
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
  return false;
#endif
  return !memchecker::Guarding() && !memchecker::Watching();
}

// So that sizes which are no longer in use do not hold the room.
[[gnu::destructor(101)]] void FreeSpares() {
  if (!LibraryLock::is_callers()) return;
  for (Spare*& first : spares) {
    while (first != nullptr) std::free(std::exchange(first, first->next));
  }
  kept = 0;
}

[[gnu::always_inline]] inline void* Take(SizeClass size_class) {
  Spare*& first = spares[size_class.index];
  kept -= size_class.size;
  return std::exchange(first, first->next);
}

[[gnu::always_inline]] inline void Keep(void* block, SizeClass size_class) {
  kept += size_class.size;
  spares[size_class.index] = new (block) Spare{spares[size_class.index]};
}

[[gnu::noinline]] void* Allocate(size_t size) {
  if (size <= kLargest && Recycles()) {
    const SizeClass size_class = ClassOf(size);
    if (LibraryLock::is_callers() && spares[size_class.index] != nullptr) return Take(size_class);
    size = size_class.size;
  }
  // Two blocks in a row, or a block and a file's page, would stall a string copy.
  void* block =
      size >= kLeastStringCopy && Recycles() ? memalign(kCacheLine, size) : std::malloc(size);
  return block != nullptr ? block : throw std::bad_alloc();
}

[[gnu::noinline]] void Free(void* block, size_t size) {
  if (block == nullptr || size > kLargest || !Recycles() || !LibraryLock::is_callers()) {
    std::free(block);
    return;
  }
  if (kept + size > kMostKept) FreeSpares();
  Keep(block, ClassOf(size));
}

}  // namespace
}  // namespace limpid

using namespace limpid;

void* operator new(size_t size) {
  const bool has_spare =
      size <= kLargestSmall && LibraryLock::is_callers() && spares[ClassOf(size).index] != nullptr;
  return has_spare ? Take(ClassOf(size)) : Allocate(size);
}

void operator delete(void* block) noexcept { std::free(block); }

void operator delete(void* block, size_t size) noexcept {
  // Only Free keeps the first.
  const bool is_quick = size <= kLargestSmall && LibraryLock::is_callers() &&
                        kept - 1 < kMostKept && block != nullptr;
  is_quick ? Keep(block, ClassOf(size)) : Free(block, size);
}

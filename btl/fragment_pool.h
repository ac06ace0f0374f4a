#pragma once

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/build.h"
#include "base/bytes.h"
#include "base/pinned.h"

namespace limpid {
struct TraceEvent;
}

namespace limpid::btl {

class FragmentPool;

// Owns a block of a FragmentPool. Under Valgrind exactly its bytes are addressable, for exactly
// its lifetime, and they start out undefined.
class Fragment {
 public:
  Fragment() = default;
  Fragment(FragmentPool& pool, size_t size);
  Fragment(Fragment&& other) noexcept { *this = std::move(other); }
  Fragment& operator=(Fragment&& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Fragment();

  Bytes bytes() const { return bytes_; }
  std::byte* data() const { return bytes_.data(); }

  // What Valgrind is to say of a fault with this fragment. Call it only under Memcheck.
  void SetHistory(const TraceEvent& life) const;

 private:
  FragmentPool* pool_ = nullptr;
  Bytes bytes_;
};

// Blocks of up to kMaxRecordSize bytes. It grows on demand, and outlives its fragments.
class FragmentPool : Pinned {
 public:
  // Under Memcheck, the bytes before each block.
  static constexpr size_t kPrefix = 384;

  FragmentPool();
  ~FragmentPool();

 private:
  friend class Fragment;

  struct SizeClass {
    size_t capacity;
    std::vector<std::byte*> free;
  };

  SizeClass& ClassFor(size_t size);
  Bytes Allocate(size_t size);
  void Release(Bytes block);
  void Grow(SizeClass& size_class);

  // Under Memcheck only.
  void MarkNew(Bytes block);
  void MarkAllocated(Bytes block);
  Bytes MarkReleased(Bytes block);  // Returns a block that may be used again, or none.
  void ReportLeaks();

  [[no_unique_address]] CheckedOnly<std::vector<std::byte*>> all_blocks_;
  [[no_unique_address]] CheckedOnly<std::vector<Bytes>> quarantine_;
  std::array<SizeClass, 3> classes_;
  std::vector<ByteArray> slabs_;
};

}  // namespace limpid::btl

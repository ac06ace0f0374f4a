#pragma once

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/pinned.h"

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

 private:
  FragmentPool* pool_ = nullptr;
  Bytes bytes_;
};

// Blocks of up to kMaxRecordSize bytes. It grows on demand, and outlives its fragments.
class FragmentPool : Pinned {
 public:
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

  std::array<SizeClass, 3> classes_;
  std::vector<ByteArray> slabs_;
};

}  // namespace limpid::btl

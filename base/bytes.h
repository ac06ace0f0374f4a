#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

#include "base/build.h"

namespace limpid {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

// User addresses are integers, since MPI adds offsets to MPI_BOTTOM, which is null.
using Address = std::uintptr_t;

inline Address AddressOf(const void* pointer) { return reinterpret_cast<Address>(pointer); }
inline std::byte* PointerTo(Address address) { return reinterpret_cast<std::byte*>(address); }
inline Bytes BytesAt(Address address, size_t size) { return {PointerTo(address), size}; }

template <class T>
ConstBytes BytesOf(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

template <class T>
Bytes WritableBytesOf(T& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

// From this size on, memcpy and the kernel use the processor's string copy. AMD's is ten times
// slower if the destination is just after the source within a page, as for two heap blocks in a
// row.
inline constexpr size_t kLeastStringCopy = 2048;
bool StallsStringCopy(Address to, Address from);
void CopyManyBytes(std::byte* to, ConstBytes from);

// Unlike memcpy, takes the null pointer of an empty span. Valgrind checks a memcpy as a whole.
inline void CopyBytes(std::byte* to, ConstBytes from) {
  if (!kChecked && from.size() >= kLeastStringCopy) {
    CopyManyBytes(to, from);
  } else if (!from.empty()) {
    std::memcpy(to, from.data(), from.size());
  }
}

// For paths on which most copies are of a number or two, and a call would cost more than they do.
[[gnu::always_inline]] inline void CopyFewBytes(std::byte* to, ConstBytes from) {
  const auto copy_both_ends = [&]<class Word>(Word head, Word tail) {
    const size_t last = from.size() - sizeof(Word);
    std::memcpy(&head, from.data(), sizeof(Word));
    std::memcpy(&tail, from.data() + last, sizeof(Word));
    std::memcpy(to, &head, sizeof(Word));
    std::memcpy(to + last, &tail, sizeof(Word));
  };
  if (from.size() - 8 <= 8) [[likely]] {
    copy_both_ends(uint64_t{}, uint64_t{});
  } else if (from.size() - 4 < 4) {
    copy_both_ends(uint32_t{}, uint32_t{});
  } else {
    CopyBytes(to, from);
  }
}

template <class T>
constexpr T RoundUp(T value, T multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

inline constexpr size_t kCacheLine = 64;

// Uninitialized heap memory, whose pages cost nothing until they are touched.
class ByteArray {
 public:
  ByteArray() = default;
  explicit ByteArray(size_t size)
      : data_(size == 0 ? nullptr : std::allocator<std::byte>().allocate(size), Release{size}) {}
  explicit ByteArray(ConstBytes contents) : ByteArray(contents.size()) {
    CopyBytes(data(), contents);
  }

  std::byte* data() const { return data_.get(); }
  size_t size() const { return data_.get_deleter().size; }
  Bytes bytes() const { return {data(), size()}; }

 private:
  // Only a block whose size is told can be recycled.
  struct Release {
    void operator()(std::byte* block) const { std::allocator<std::byte>().deallocate(block, size); }

    size_t size;
  };

  std::unique_ptr<std::byte, Release> data_{nullptr, Release{0}};
};

}  // namespace limpid

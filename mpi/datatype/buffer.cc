#include "mpi/datatype/buffer.h"

#include <algorithm>
#include <array>

#include "base/processor.h"

namespace limpid::mpi {
namespace {

// A constant kSize turns each memcpy into a move or two; 0 stands for any size.
template <size_t kSize>
void CopyBlocksOf(Blocks to, Blocks from) {
#pragma GCC unroll 4
  for (Count i = 0; i < from.count; ++i) {
    std::memcpy(PointerTo(to.At(i)), PointerTo(from.At(i)), kSize == 0 ? from.size : kSize);
  }
}

// The packed side is often a ring, whose lines another core has. Small moves would fetch them one
// by one.
template <void kPrefetch(const void*), class Copy>
void CopyPrefetching(Address& packed, Address packed_end, const Blocks& blocks, const Copy& copy) {
  constexpr Count kStride = 512;
  const bool prefetches = !kChecked && blocks.count > 1 && blocks.size <= kStride / 2;
  const Count each = prefetches ? kStride / blocks.size : blocks.count;
  for (Count done = 0; done < blocks.count; done += each) {
    const Blocks some{blocks.At(done), std::min(each, blocks.count - done), blocks.stride,
                      blocks.size};
    const Blocks twin{packed, some.count, some.size, some.size};
    packed = twin.At(some.count);
    if (prefetches) {
      const Address end = std::min(packed + kStride, packed_end);
      for (Address line = twin.address + kStride; line < end; line += kCacheLine)
        kPrefetch(PointerTo(line));
    }
    copy(some, twin);
  }
}

void CopyBlocks(const Blocks& to, const Blocks& from) {
  switch (from.size) {
    case 1:
      CopyBlocksOf<1>(to, from);
      break;
    case 4:
      CopyBlocksOf<4>(to, from);
      break;
    case 8:
      CopyBlocksOf<8>(to, from);
      break;
    case 16:
      CopyBlocksOf<16>(to, from);
      break;
    default:
      CopyBlocksOf<0>(to, from);
  }
}

}  // namespace

void ConstBuffer::PackStrided(Count offset, Bytes out) const {
  Address cursor = AddressOf(out.data());
  Walk(offset, std::ssize(out), [&](const Blocks& blocks) {
    CopyPrefetching<PrefetchToWrite>(
        cursor, AddressOf(out.data()) + out.size(), blocks,
        [](const Blocks& user, const Blocks& packed) { CopyBlocks(packed, user); });
  });
}

void ConstBuffer::ForEachRange(Count offset, Count length, FunctionRef<void(Bytes)> visit) const {
  if (length == 0) return;
  if (is_contiguous()) {
    visit(Bytes(first_byte() + offset, length));
    return;
  }
  Walk(offset, length, [&](const Blocks& blocks) {
    for (Count i = 0; i < blocks.count; ++i) visit(BytesAt(blocks.At(i), blocks.size));
  });
}

void Buffer::UnpackStrided(Count offset, ConstBytes in) const {
  Address cursor = AddressOf(in.data());
  Walk(offset, std::ssize(in), [&](const Blocks& blocks) {
    CopyPrefetching<PrefetchToRead>(cursor, AddressOf(in.data()) + in.size(), blocks, CopyBlocks);
  });
}

void Buffer::CopyFrom(const ConstBuffer& source) const {
  if (source.is_contiguous()) {
    Unpack(0, source.Span());
  } else if (is_contiguous()) {
    source.Pack(0, Span().first(source.size()));
  } else {
    std::array<std::byte, 8192> scratch;
    for (Count done = 0; done < source.size(); done += std::ssize(scratch)) {
      const Bytes part = Bytes(scratch).first(std::min(std::ssize(scratch), source.size() - done));
      source.Pack(done, part);
      Unpack(done, part);
    }
  }
}

}  // namespace limpid::mpi

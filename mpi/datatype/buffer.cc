#include "mpi/datatype/buffer.h"

#include <algorithm>
#include <array>

namespace limpid::mpi {
namespace {

// A constant kSize turns each memcpy into a move or two; 0 stands for any size.
template <size_t kSize>
void CopyBlocksOf(Blocks to, Blocks from) {
  for (Count i = 0; i < from.count; ++i) {
    std::memcpy(PointerTo(to.At(i)), PointerTo(from.At(i)), kSize == 0 ? from.size : kSize);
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

// The packed twin of `blocks`, at `cursor`, which moves past it.
Blocks TakePacked(Address& cursor, const Blocks& blocks) {
  const Blocks packed{cursor, blocks.count, blocks.size, blocks.size};
  cursor = packed.At(blocks.count);
  return packed;
}

}  // namespace

void ConstBuffer::PackStrided(Count offset, Bytes out) const {
  Address cursor = AddressOf(out.data());
  Walk(offset, std::ssize(out),
       [&](const Blocks& blocks) { CopyBlocks(TakePacked(cursor, blocks), blocks); });
}

void ConstBuffer::ForEachRange(Count offset, Count length, FunctionRef<void(Bytes)> visit) const {
  if (length == 0) return;
  Walk(offset, length, [&](const Blocks& blocks) {
    for (Count i = 0; i < blocks.count; ++i) visit(BytesAt(blocks.At(i), blocks.size));
  });
}

void Buffer::UnpackStrided(Count offset, ConstBytes in) const {
  Address cursor = AddressOf(in.data());
  Walk(offset, std::ssize(in),
       [&](const Blocks& blocks) { CopyBlocks(blocks, TakePacked(cursor, blocks)); });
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

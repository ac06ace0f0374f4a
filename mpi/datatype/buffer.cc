#include "mpi/datatype/buffer.h"

#include <algorithm>
#include <array>

namespace limpid::mpi {

void ConstBuffer::PackStrided(Count offset, Bytes out) const {
  type_->layout().Copy(CopyPlan::Direction::kPack, address_, count_, type_->extent(), offset, out);
}

void ConstBuffer::ForEachRange(Count offset, Count length, FunctionRef<void(Bytes)> visit) const {
  if (length == 0) return;
  if (is_contiguous()) {
    visit(Bytes(first_byte() + offset, length));
    return;
  }
  Walk(offset, length, [&](const Blocks& blocks) { blocks.ForEach(visit); });
}

void Buffer::UnpackStrided(Count offset, ConstBytes in) const {
  type().layout().Copy(CopyPlan::Direction::kUnpack, address(), count(), type().extent(), offset,
                       BytesAt(AddressOf(in.data()), in.size()));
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

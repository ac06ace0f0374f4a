#include "mpi/datatype/footprint.h"

namespace limpid::mpi {

void BufferFootprint::ForEach(size_t begin, size_t end, Visitor visit) const {
  if (buffer_.is_contiguous()) {
    if (begin != end) visit({buffer_.first_byte() + begin, end - begin}, begin);
    return;
  }
  size_t offset = begin;
  buffer_.ForEachRange(static_cast<Count>(begin), static_cast<Count>(end - begin),
                       [&](Bytes range) {
                         visit(range, offset);
                         offset += range.size();
                       });
}

}  // namespace limpid::mpi

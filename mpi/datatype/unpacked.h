#pragma once

#include <cstddef>

#include "mpi/datatype/buffer.h"

namespace limpid::mpi {

// Packed data laid out again as a function of the user's expects it.
class Unpacked {
 public:
  Unpacked(ConstBytes packed, Count count, Datatype& type) {
    // The function may assign whole structs, padding included.
    const Bounds declared = type.map().bounds;
    const Bounds one =
        type.true_bounds().Including(declared).Including({declared.high, declared.low});
    Bounds all = one.Repeated(0, count, type.extent());
    all.low &= ~Count{alignof(std::max_align_t) - 1};
    storage_ = ByteArray(all.length());
    buffer_ = Buffer(AddressOf(storage_.data()) - all.low, count, type);
    buffer_.Unpack(0, packed);
  }

  const Buffer& buffer() const { return buffer_; }

 private:
  ByteArray storage_;
  Buffer buffer_;
};

}  // namespace limpid::mpi

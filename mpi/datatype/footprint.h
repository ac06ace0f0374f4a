#pragma once

#include "memchecker/footprint.h"
#include "mpi/datatype/buffer.h"

namespace limpid::mpi {

// A buffer as the memchecker sees it: exactly its datatype's bytes. Debug build only.
class BufferFootprint final : public memchecker::Footprint {
 public:
  explicit BufferFootprint(const ConstBuffer& buffer)
      : Footprint(buffer.Span(), buffer.size(), buffer.is_contiguous()),
        buffer_(buffer),
        type_(&buffer.type()) {}

  void ForEach(size_t begin, size_t end, Visitor visit) const override;
  void Pack(size_t offset, Bytes out) const override {
    buffer_.Pack(static_cast<Count>(offset), out);
  }
  void Unpack(ConstBytes in) const override {
    Buffer(buffer_.address(), buffer_.count(), buffer_.type()).Unpack(0, in);
  }

 private:
  const ConstBuffer buffer_;
  const Ref<Datatype> type_;
};

}  // namespace limpid::mpi

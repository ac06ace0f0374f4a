#pragma once

#include "memchecker/footprint.h"
#include "mpi/datatype/buffer.h"

namespace limpid::mpi {

// A buffer as the memchecker sees it: exactly its datatype's bytes. Debug build only.
class BufferFootprint final : public memchecker::Footprint {
 public:
  explicit BufferFootprint(const ConstBuffer& buffer) : buffer_(buffer), type_(&buffer.type()) {}

  size_t size() const override;
  Bytes Span() const override;
  void ForEach(size_t begin, size_t end, Visitor visit) const override;

 private:
  const ConstBuffer buffer_;
  const Ref<Datatype> type_;
};

}  // namespace limpid::mpi

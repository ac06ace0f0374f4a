#pragma once

#include <cstddef>

#include "base/bytes.h"
#include "base/function_ref.h"

namespace limpid::memchecker {

// The bytes of user memory that an operation uses, in the order of their packed form.
class Footprint {
 public:
  using Visitor = FunctionRef<void(Bytes range, size_t packed_offset)>;

  virtual size_t size() const = 0;
  virtual bool is_contiguous() const = 0;

  // From the lowest byte to the highest, gaps included.
  virtual Bytes Span() const = 0;

  // Visits the ranges that hold the packed bytes from `begin` up to `end`.
  virtual void ForEach(size_t begin, size_t end, Visitor visit) const = 0;

  // Quicker than a walk, but for memory that nothing guards.
  virtual void Pack(size_t offset, Bytes out) const = 0;
  virtual void Unpack(ConstBytes in) const = 0;

 protected:
  ~Footprint() = default;
};

}  // namespace limpid::memchecker

#pragma once

#include <cstddef>

#include "base/bytes.h"
#include "base/function_ref.h"

namespace limpid::memchecker {

// The bytes of user memory that an operation uses, in the order of their packed form.
class Footprint {
 public:
  using Visitor = FunctionRef<void(Bytes range, size_t packed_offset)>;

  size_t size() const { return size_; }
  bool is_contiguous() const { return is_contiguous_; }

  // From the lowest byte to the highest, gaps included.
  Bytes Span() const { return span_; }

  // Visits the ranges that hold the packed bytes from `begin` up to `end`.
  virtual void ForEach(size_t begin, size_t end, Visitor visit) const = 0;

  // Quicker than a walk, but for memory that nothing guards.
  virtual void Pack(size_t offset, Bytes out) const = 0;
  virtual void Unpack(ConstBytes in) const = 0;

 protected:
  Footprint(Bytes span, size_t size, bool is_contiguous)
      : span_(span), size_(size), is_contiguous_(is_contiguous) {}
  ~Footprint() = default;

 private:
  const Bytes span_;
  const size_t size_;
  const bool is_contiguous_;
};

}  // namespace limpid::memchecker

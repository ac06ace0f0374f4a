#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "base/bytes.h"
#include "mpi/coll/op.h"
#include "mpi/datatype/datatype.h"

namespace limpid::mpi {

// A predefined reduction on packed elements of one predefined type, at any alignment.
class Kernel {
 public:
  using Loop = void(const std::byte* left, const std::byte* right, std::byte* out, size_t size);

  // Null if the operation is not defined on the type.
  static const Kernel* Find(OpCode op, Primitive primitive) {
    const Kernel* known =
        known_[static_cast<uint8_t>(primitive) % kPrimitives][static_cast<uint8_t>(op) % kOps];
    return known != nullptr ? known : LookUp(op, primitive);
  }

  // For all elements of `type`. Raises an error unless the operation is defined on them.
  static Kernel For(const Op& op, const Datatype& type);

  Kernel(Loop* loop, size_t element_size, size_t long_doubles, bool is_bitwise)
      : loop_(loop),
        element_size_(element_size),
        long_doubles_(long_doubles),
        is_bitwise_(is_bitwise) {}

  size_t element_size() const { return element_size_; }

  // `out` may be `left` or `right`. An element of it is undefined if an operand's was.
  void Apply(ConstBytes left, ConstBytes right, Bytes out) const {
    if constexpr (kChecked) {
      ApplyWithShadow(left, right, out);
    } else {
      loop_(left.data(), right.data(), out.data(), out.size());
    }
  }

 private:
  static constexpr size_t kPrimitives = 64;
  static constexpr size_t kOps = 16;

  static const Kernel* LookUp(OpCode op, Primitive primitive);
  void ApplyWithShadow(ConstBytes left, ConstBytes right, Bytes out) const;

  static inline constinit std::array<std::array<const Kernel*, kOps>, kPrimitives> known_{};

  Loop* loop_;
  size_t element_size_;
  size_t long_doubles_;  // At the start of each element; they contain padding.
  bool is_bitwise_;
};

}  // namespace limpid::mpi

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "mpi/datatype/buffer.h"

namespace limpid::check {

// A sequence of basic types, as a hash that other ranks can compare. Types of one kind and size,
// such as MPI_LONG and MPI_INT64_T, count as the same.
struct Signature {
  // Of the first `size` packed bytes, or of all.
  static Signature Of(const mpi::ConstBuffer& buffer, mpi::Count size);
  static Signature Of(std::span<const mpi::Buffer> buffers);
  static Signature Of(const mpi::ConstBuffer& buffer) { return Of(buffer, buffer.size()); }

  // MPI_PACKED matches anything.
  bool Matches(const Signature& other) const;

  // "4 x MPI_INT".
  std::string Describe() const;

  uint64_t hash;
  int64_t size;      // 0 matches anything.
  uint32_t element;  // The handle of its one predefined type, if it has one.
  uint32_t has_untyped_bytes;
};

}  // namespace limpid::check

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "diag/finding.h"
#include "mpi/datatype/buffer.h"

namespace limpid::mpi::check {

// A sequence of basic types, as a hash that other ranks can compare. Types of one kind and size,
// such as MPI_LONG and MPI_INT64_T, count as the same.
struct Signature {
  // Of the first `size` packed bytes, or of all.
  static Signature Of(const ConstBuffer& buffer, Count size);
  static Signature Of(std::span<const Buffer> buffers);
  static Signature Of(const ConstBuffer& buffer) { return Of(buffer, buffer.size()); }

  // "4 x MPI_INT".
  std::string Describe() const;

  uint64_t hash = 0;
  int64_t size = 0;      // 0 matches anything.
  uint32_t element = 0;  // The handle of its one predefined type, if it has one.
  uint32_t has_untyped_bytes = 0;
};

// Nothing if the two match. MPI_PACKED matches anything. The standard lets MPI_BYTE match only
// itself, but on one kind of machine that mistake is harmless, and so only a warning.
std::optional<Finding::Severity> Mismatch(const Signature& a, const Signature& b);

// `steps` are those of the two sides, and get the signatures as their details.
void ReportMismatch(const Signature& a, const Signature& b, Finding::Severity severity,
                    std::vector<Finding::Step> steps);

// For two buffers of the current call, over the size of the first.
void RequireMatch(const ConstBuffer& a, const char* a_role, const ConstBuffer& b,
                  const char* b_role);

}  // namespace limpid::mpi::check

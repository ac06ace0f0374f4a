#pragma once

#include <mpi.h>

#include "mpi/object/error.h"

namespace limpid::mpi {

// Every count, size and displacement inside the library.
using Count = MPI_Count;

[[noreturn]] inline void RaiseOverflow() {
  Raise(MPI_ERR_COUNT, "a size or displacement does not fit in 63 bits");
}

inline Count CheckedSum(Count a, Count b) {
  Count sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) RaiseOverflow();
  return sum;
}

inline Count CheckedDifference(Count a, Count b) {
  Count difference = 0;
  if (__builtin_sub_overflow(a, b, &difference)) RaiseOverflow();
  return difference;
}

inline Count CheckedProduct(Count a, Count b) {
  Count product = 0;
  if (__builtin_mul_overflow(a, b, &product)) RaiseOverflow();
  return product;
}

// Displacements from `low` up to `high`.
struct Bounds {
  Count length() const { return CheckedDifference(high, low); }

  // Covers `count` copies, of which the first is at `offset`. `count` is positive.
  Bounds Repeated(Count offset, Count count, Count stride) const {
    const Count reach = CheckedProduct(count - 1, stride);
    return {CheckedSum(CheckedSum(low, offset), reach < 0 ? reach : 0),
            CheckedSum(CheckedSum(high, offset), reach > 0 ? reach : 0)};
  }

  Bounds Including(Bounds other) const {
    return {low < other.low ? low : other.low, high > other.high ? high : other.high};
  }

  Count low = 0;
  Count high = 0;
};

}  // namespace limpid::mpi

#pragma once

#include "mpi/front/entry.h"

namespace limpid::front {

// How gfortran 8 and later pass a TYPE(*), DIMENSION(..).
struct Descriptor {
  struct Dimension {
    ptrdiff_t stride;  // In spans.
    ptrdiff_t lower;
    ptrdiff_t upper;
  };

  void* base;
  size_t offset;
  size_t element_size;
  int version;
  int8_t rank;
  int8_t type;
  int16_t attribute;
  ptrdiff_t span;
  std::array<Dimension, 15> dimensions;  // Only `rank` of them exist.
};

// A buffer of mpi_f08's, as a temporary for the call. The core learns of any gaps.
class Array : Pinned {
 public:
  Array(Entry& entry, const Descriptor* user);

  operator void*() const { return address_; }
  bool has_gaps() const { return section_.rank != 0; }

 private:
  void* const address_;
  foreign::Section section_;
};

// For memory that the library takes as it lies, such as a window's. Returns the core's error code.
int RequireNoGaps(Entry& entry, const Descriptor* user);

}  // namespace limpid::front

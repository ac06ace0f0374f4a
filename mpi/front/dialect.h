#pragma once

#include "mpi/front/translation.h"
#include "mpi/front/value_classes.h"

// Its header would bring mpi.h, whose macros have the names of other ABIs' variables.
namespace limpid::foreign {
enum class Extents : uint8_t;
}

namespace limpid::front {

// Where each part of a status is, among its ints.
struct StatusLayout {
  int length;
  int source;
  int tag;
  int error;
  int size_low;
  int size_high;
  int cancelled;  // If it is `size_high`, it takes the lowest bit.
};

// An ABI in one language. All entry points are compiled once, and linked with the dialects that are
// generated from an ABI's facts.
struct Dialect {
  const Translation& operator[](ValueClass value_class) const {
    return value_classes[static_cast<size_t>(value_class)];
  }

  bool is_fortran;
  foreign::Extents extents;
  bool has_optional_ierror;  // Its mpi_f08 shares the entry points of mpif.h.
  StatusLayout status;
  std::array<Translation, kValueClassCount> value_classes;
};

extern const Dialect c_dialect;
extern const Dialect fortran_dialect;

}  // namespace limpid::front

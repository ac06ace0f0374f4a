#pragma once

#include "mpi/datatype/datatype.h"

namespace limpid::mpi {

// Fortran's types have the sizes that gfortran gives them by default.
void CreatePredefinedDatatypes();

// Withdraws every datatype.
void DestroyDatatypes();

// The unnamed predefined type for a Fortran kind: like `model`, but decoding as `arguments`.
// Equal arguments give the same type.
Datatype& ParameterizedType(MPI_Datatype model, Contents arguments);

}  // namespace limpid::mpi

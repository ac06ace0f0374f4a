#pragma once

#include "mpi/io/representation.h"

namespace limpid::api {

// `type` as it lies in a file: the same constructors, over the representation's sizes.
// Displacements that were given in bytes stay as they are.
mpi::Ref<mpi::Datatype> StoredType(mpi::Datatype& type,
                                   const mpi::io::Representation& representation);

}  // namespace limpid::api

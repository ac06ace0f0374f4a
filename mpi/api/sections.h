#pragma once

#include "mpi/datatype/buffer.h"

namespace limpid::mpi {

// If the current call's argument `name` at `base` is an array section with gaps, `buffer` describes
// a copy without them. Returns the same data where it really lies.
Buffer OverSections(const void* base, const char* name, const Buffer& buffer);

// The result's datatype lasts until this is called for the same foreign call.
void DropSectionTypes();

}  // namespace limpid::mpi

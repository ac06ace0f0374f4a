#pragma once

#include "mpi/io/file.h"

// One rank's own access to the stream of its view, from byte `start` of it on.
namespace limpid::mpi::io {

void WriteDirectly(File& file, Count start, const ConstBuffer& data);

// Returns the bytes read, which are fewer only at the end of the file.
Count ReadDirectly(File& file, Count start, const Buffer& data);

}  // namespace limpid::mpi::io

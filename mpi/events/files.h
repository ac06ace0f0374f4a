#pragma once

#include <mpi.h>

#include "base/event.h"

namespace limpid::mpi {
class File;
}

namespace limpid::mpi::events {

// With the start and the size in the stream of the file's view, and whether it is a write.
inline constinit Event<File&, MPI_Count, MPI_Count, bool> file_accessed;

// MPI_File_sync or MPI_File_close. On all ranks, so a listener may communicate.
inline constinit Event<File&> file_synchronizing;

}  // namespace limpid::mpi::events

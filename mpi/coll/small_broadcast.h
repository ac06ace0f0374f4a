#pragma once

#include "mpi/comm/communicator.h"
#include "mpi/datatype/buffer.h"

namespace limpid::mpi::coll {

// A blocking broadcast whose Schedule would cost more than its messages. Those are the same, so
// each rank decides for itself. Returns false if it has done nothing.
bool TrySmallBroadcast(Communicator& comm, const Buffer& buffer, int root);

}  // namespace limpid::mpi::coll

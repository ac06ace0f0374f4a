#pragma once

#include "mpi/coll/reduction.h"
#include "mpi/comm/communicator.h"

// Blocking collectives in which a rank need not wait for all, and whose Schedule would cost more
// than their messages. Those are the same, so each rank decides for itself. Each returns false if
// it has done nothing.
namespace limpid::mpi::coll {

bool TrySmallBroadcast(Communicator& comm, const Buffer& buffer, int root);
bool TrySmallScan(Communicator& comm, const Reduction& reduction, const ConstBuffer& mine,
                  const Buffer& result);

}  // namespace limpid::mpi::coll

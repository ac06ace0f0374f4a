#pragma once

#include "mpi/coll/reduction.h"
#include "mpi/comm/communicator.h"
#include "mpi/datatype/buffer.h"

// Small blocking collectives in one round of the communicator's SharedExchange. Each is collective,
// and returns false, on all ranks, if it has done nothing; then a Schedule does the work, and
// raises any mismatch. The input may lie in the output.
namespace limpid::mpi::coll {

bool TryFlatBarrier(Communicator& comm);
bool TryFlatAllreduce(Communicator& comm, const Reduction& reduction, const ConstBuffer& mine,
                      const Buffer& result);
bool TryFlatAllgather(Communicator& comm, const ConstBuffer& mine, const Buffer& all);

bool TryFlatAlltoall(Communicator& comm, const ConstBuffer& outgoing, const Buffer& incoming);

// These two raise a mismatch themselves.
bool TryFlatAllgatherv(Communicator& comm, const ConstBuffer& mine, std::span<const Buffer> blocks);
bool TryFlatAlltoallv(Communicator& comm, std::span<const Buffer> outgoing,
                      std::span<const Buffer> incoming);

}  // namespace limpid::mpi::coll

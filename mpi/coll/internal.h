#pragma once

#include <vector>

#include "btl/wire.h"
#include "mpi/comm/communicator.h"

// Collectives on the library's own data, which is never lent.
namespace limpid::mpi::coll {

void Synchronize(Communicator& comm, const check::CollectiveFacts& facts = {});

// `all` has room for one `mine` from each rank.
void ShareBytes(Communicator& comm, ConstBytes mine, Bytes all);

// Each rank's value, by rank.
template <btl::WireFormat T>
std::vector<T> Share(Communicator& comm, const T& mine) {
  std::vector<T> all(comm.size());
  ShareBytes(comm, BytesOf(mine), std::as_writable_bytes(std::span(all)));
  return all;
}

// A communicator of the team's ranks, which all call this, with `parent`'s error handler.
Ref<Communicator> NewCommunicator(const Communicator& parent, Group& group, const Team& team);

// Null for the ranks whose `color` is MPI_UNDEFINED.
Ref<Communicator> Split(Communicator& parent, int color, int key);

}  // namespace limpid::mpi::coll

#include "mpi/api/arguments.h"
#include "mpi/api/topologies.h"
#include "mpi/coll/collective.h"

namespace limpid::api {

using namespace mpi;

namespace {

const Topology& TopologyOf(const Communicator& comm) {
  if (!comm.topology) RaiseArgument(MPI_ERR_TOPOLOGY, "comm", "has no topology");
  return *comm.topology;
}

int Sources(const Communicator& comm) { return static_cast<int>(TopologyOf(comm).sources.size()); }

int Destinations(const Communicator& comm) {
  return static_cast<int>(TopologyOf(comm).destinations.size());
}

// One outgoing buffer stands for all.
void Exchange(const Buffers& outgoing, const Buffers& incoming, Communicator& comm,
              const Launch& launch) {
  const Topology& topology = TopologyOf(comm);
  Collective call(launch, comm);
  for (size_t i = 0; i < incoming.size(); ++i) {
    // If both neighbours in a dimension are one rank, what it sends downwards comes from above.
    const size_t block = topology.kind == MPI_CART ? i ^ 1 : i;
    if (topology.sources[block] != MPI_PROC_NULL)
      call->ReceiveFromPeer(topology.sources[block], incoming[block]);
  }
  std::optional<ConstBytes> packed;
  for (size_t i = 0; i < topology.destinations.size(); ++i) {
    if (topology.destinations[i] == MPI_PROC_NULL) continue;
    const Buffer& buffer = outgoing[outgoing.size() == 1 ? 0 : i];
    if (!packed || outgoing.size() != 1) packed = call->Input(buffer);
    call->SendToPeer(topology.destinations[i], *packed, &buffer);
  }
  call.Run();
}

}  // namespace

void Neighbor_allgather(const BufferArgument& sendbuf, const BufferArgument& recvbuf,
                        Communicator& comm, const Launch& launch) {
  Exchange(sendbuf.CheckBlocks(std::min(1, Destinations(comm))), recvbuf.CheckBlocks(Sources(comm)),
           comm, launch);
}

void Neighbor_allgatherv(const BufferArgument& sendbuf, const BlocksArgument& recvbuf,
                         Communicator& comm, const Launch& launch) {
  Exchange(sendbuf.CheckBlocks(std::min(1, Destinations(comm))), recvbuf.Check(Sources(comm)), comm,
           launch);
}

void Neighbor_alltoall(const BufferArgument& sendbuf, const BufferArgument& recvbuf,
                       Communicator& comm, const Launch& launch) {
  Exchange(sendbuf.CheckBlocks(Destinations(comm)), recvbuf.CheckBlocks(Sources(comm)), comm,
           launch);
}

void Neighbor_alltoallv(const BlocksArgument& sendbuf, const BlocksArgument& recvbuf,
                        Communicator& comm, const Launch& launch) {
  Exchange(sendbuf.Check(Destinations(comm)), recvbuf.Check(Sources(comm)), comm, launch);
}

void Neighbor_alltoallw(const BlocksArgument& sendbuf, const BlocksArgument& recvbuf,
                        Communicator& comm, const Launch& launch) {
  Neighbor_alltoallv(sendbuf, recvbuf, comm, launch);
}

}  // namespace limpid::api

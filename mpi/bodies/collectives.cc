#include "mpi/api/collectives.h"

#include "mpi/coll/internal.h"
#include "mpi/coll/movement.h"

// Each body checks its arguments before it takes a place in the communicator's sequence of
// collectives, so that a rejected call leaves the ranks in step.
namespace limpid::api {

using namespace mpi;

namespace {

// The `rank`th of `ranks` equal blocks.
Buffer BlockOf(const Buffer& all, int ranks, int rank) {
  const Count count = all.count() / ranks;
  return {all.address() + rank * count * all.type().extent(), count, all.type()};
}

// For the block that a rank gives to itself. A difference in size is the schedule's to raise.
void RequireSameTypes(const ConstBuffer& sent, const ConstBuffer& received) {
  if constexpr (kChecked) {
    if (sent.size() == received.size()) check::RequireMatch(sent, "sent", received, "received");
  }
}

// For data that the operation both sends and overwrites.
ConstBytes CopyOf(Schedule& schedule, const ConstBuffer& buffer) {
  const Bytes copy = schedule.Scratch(buffer.size());
  CopyBytes(copy.data(), schedule.Input(buffer));
  return copy;
}

void AllgatherInto(Communicator& comm, const ConstBuffer& mine, std::span<const Buffer> buffers,
                   const coll::Offsets& offsets, bool in_place) {
  Schedule schedule(comm.NextCollective({.data = buffers}));
  schedule.AllowInPlace(in_place);
  const Bytes all = schedule.Output(buffers);
  const size_t start = offsets[comm.rank()];
  schedule.Copy(schedule.Input(mine), all.subspan(start, offsets[comm.rank() + 1] - start));
  coll::Allgather(schedule, all, offsets);
  schedule.Run();
}

}  // namespace

void Barrier(Communicator& comm) { coll::Synchronize(comm); }

void Bcast(const Buffer& buffer, int root, Communicator& comm) {
  Schedule schedule(comm.NextCollective({.root = root, .data = {&buffer, 1}}));
  if (comm.rank() == root) {
    const ConstBytes data = schedule.Input(buffer);
    coll::Broadcast(schedule, BytesAt(AddressOf(data.data()), data.size()), root);
  } else {
    schedule.RelayFromRoot();
    coll::Broadcast(schedule, schedule.Output(buffer), root);
  }
  schedule.Run();
}

void Gather(const BufferArgument& sendbuf, const BufferArgument& recvbuf, int root,
            Communicator& comm) {
  const bool is_root = comm.rank() == root;
  const Buffer all = is_root ? recvbuf.CheckTimes(comm.size()) : Buffer();
  const Buffer mine =
      is_root && sendbuf.is_in_place() ? BlockOf(all, comm.size(), root) : sendbuf.Check();
  const Buffer block = is_root ? BlockOf(all, comm.size(), root) : mine;
  RequireSameTypes(mine, block);
  Schedule schedule(comm.NextCollective({.root = root, .data = {&block, 1}}));
  schedule.AllowInPlace(sendbuf.is_in_place());
  if (!is_root) schedule.RelayToRoot();
  coll::Gather(schedule, schedule.Input(mine), schedule.Output(all), root);
  schedule.Run();
}

void Scatter(const BufferArgument& sendbuf, const BufferArgument& recvbuf, int root,
             Communicator& comm) {
  const bool is_root = comm.rank() == root;
  const Buffer all = is_root ? sendbuf.CheckTimes(comm.size()) : Buffer();
  const Buffer mine = is_root && recvbuf.is_in_place() ? Buffer() : recvbuf.Check();
  const Buffer block = is_root ? BlockOf(all, comm.size(), root) : mine;
  RequireSameTypes(block, mine);
  Schedule schedule(comm.NextCollective({.root = root, .data = {&block, 1}}));
  if (!is_root) schedule.RelayFromRoot();
  coll::Scatter(schedule, schedule.Input(all), schedule.Output(mine), root);
  schedule.Run();
}

// Only the root knows the sizes in Gatherv and Scatterv, so no other rank could forward.
void Gatherv(const BufferArgument& sendbuf, const BlocksArgument& recvbuf, int root,
             Communicator& comm) {
  const bool is_root = comm.rank() == root;
  const bool in_place = is_root && sendbuf.is_in_place();
  const std::vector<Buffer> blocks = is_root ? recvbuf.Check(comm.size()) : std::vector<Buffer>();
  const Buffer mine = in_place ? Buffer() : sendbuf.Check();
  Schedule schedule(comm.NextCollective({.root = root}));
  if (!is_root) schedule.Send(root, schedule.Input(mine), &mine);
  for (int rank = 0; rank < std::ssize(blocks); ++rank) {
    if (rank != root) {
      schedule.Receive(rank, schedule.Output(blocks[rank]), &blocks[rank]);
    } else if (!in_place) {
      schedule.Copy(schedule.Input(mine), schedule.Output(blocks[rank]));
    }
  }
  schedule.Run();
}

void Scatterv(const BlocksArgument& sendbuf, const BufferArgument& recvbuf, int root,
              Communicator& comm) {
  const bool is_root = comm.rank() == root;
  const bool in_place = is_root && recvbuf.is_in_place();
  const std::vector<Buffer> blocks = is_root ? sendbuf.Check(comm.size()) : std::vector<Buffer>();
  const Buffer mine = in_place ? Buffer() : recvbuf.Check();
  Schedule schedule(comm.NextCollective({.root = root}));
  if (!is_root) schedule.Receive(root, schedule.Output(mine), &mine);
  for (int rank = 0; rank < std::ssize(blocks); ++rank) {
    if (rank != root) {
      schedule.Send(rank, schedule.Input(blocks[rank]), &blocks[rank]);
    } else if (!in_place) {
      schedule.Copy(schedule.Input(blocks[rank]), schedule.Output(mine));
    }
  }
  schedule.Run();
}

void Allgather(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Communicator& comm) {
  const Buffer all = recvbuf.CheckTimes(comm.size());
  const Buffer mine =
      sendbuf.is_in_place() ? BlockOf(all, comm.size(), comm.rank()) : sendbuf.Check();
  RequireSameTypes(mine, BlockOf(all, comm.size(), comm.rank()));
  AllgatherInto(comm, mine, {&all, 1}, coll::EqualBlocks(comm.size(), all.size() / comm.size()),
                sendbuf.is_in_place());
}

void Allgatherv(const BufferArgument& sendbuf, const BlocksArgument& recvbuf, Communicator& comm) {
  const std::vector<Buffer> blocks = recvbuf.Check(comm.size());
  coll::Offsets offsets{0};
  for (const Buffer& block : blocks) offsets.push_back(offsets.back() + block.size());
  const Buffer mine = sendbuf.is_in_place() ? blocks[comm.rank()] : sendbuf.Check();
  RequireSameTypes(mine, blocks[comm.rank()]);
  AllgatherInto(comm, mine, blocks, offsets, sendbuf.is_in_place());
}

void Alltoall(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Communicator& comm) {
  const Buffer incoming = recvbuf.CheckTimes(comm.size());
  const Buffer outgoing = sendbuf.is_in_place() ? incoming : sendbuf.CheckTimes(comm.size());
  RequireSameTypes(outgoing, incoming);
  Schedule schedule(comm.NextCollective({.data = {&incoming, 1}}));
  schedule.AllowInPlace(sendbuf.is_in_place());
  coll::Alltoall(schedule,
                 sendbuf.is_in_place() ? CopyOf(schedule, outgoing) : schedule.Input(outgoing),
                 schedule.Output(incoming));
  schedule.Run();
}

void Alltoallv(const BlocksArgument& sendbuf, const BlocksArgument& recvbuf, Communicator& comm) {
  const std::vector<Buffer> targets = recvbuf.Check(comm.size());
  const std::vector<Buffer> sources = sendbuf.is_in_place() ? targets : sendbuf.Check(comm.size());
  Schedule schedule(comm.NextCollective());
  schedule.AllowInPlace(sendbuf.is_in_place());
  std::vector<ConstBytes> outgoing(comm.size());
  std::vector<Bytes> incoming(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    outgoing[rank] =
        sendbuf.is_in_place() ? CopyOf(schedule, sources[rank]) : schedule.Input(sources[rank]);
    incoming[rank] = schedule.Output(targets[rank]);
  }
  coll::Exchange(schedule, outgoing, incoming, sources.data(), targets.data());
  schedule.Run();
}

void Alltoallw(const BlocksArgument& sendbuf, const BlocksArgument& recvbuf, Communicator& comm) {
  Alltoallv(sendbuf, recvbuf, comm);
}

}  // namespace limpid::api

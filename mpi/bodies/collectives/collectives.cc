#include "mpi/api/collectives.h"

#include "mpi/api/arguments.h"
#include "mpi/coll/collective.h"
#include "mpi/coll/flat.h"
#include "mpi/coll/movement.h"
#include "mpi/coll/unscheduled.h"

namespace limpid::api {

using namespace mpi;

namespace {

// For the block that a rank gives to itself. A difference in size is the schedule's to raise.
void AnnounceOwnBlock(const ConstBuffer& sent, const ConstBuffer& received) {
  if (sent.size() == received.size()) events::buffers_paired(sent, "sent", received, "received");
}

// A rank's part in a rooted operation. On an intercommunicator the root has no block of its own.
struct Role {
  Role(int its_root, const Communicator& comm)
      : root(its_root),
        is_root(root == (comm.is_inter() ? MPI_ROOT : comm.rank())),
        has_block(root >= 0),
        has_both(is_root && has_block) {}

  int root;
  bool is_root;
  bool has_block;
  bool has_both;
};

// Where only the root knows the sizes, no other rank could forward.
void GatherDirectly(const BufferArgument& sendbuf, std::span<const Buffer> blocks, Role role,
                    Communicator& comm, const Launch& launch) {
  const bool gives = role.has_block && !(role.has_both && sendbuf.is_in_place());
  const Buffer mine = gives ? sendbuf.Check() : Buffer();
  if (role.has_both) RejectAlias(mine, blocks[role.root], comm);
  if (role.has_both) AnnounceOwnBlock(mine, blocks[role.root]);
  Collective call(launch, comm, {.root = role.root});
  if (gives && !role.is_root) call->SendToPeer(role.root, mine);
  for (int rank = 0; rank < std::ssize(blocks); ++rank) {
    if (rank != role.root) {
      call->ReceiveFromPeer(rank, blocks[rank]);
    } else if (gives) {
      call->Copy(call->Input(mine), call->Output(blocks[rank]));
    }
  }
  call.Run();
}

void ScatterDirectly(std::span<const Buffer> blocks, const BufferArgument& recvbuf, Role role,
                     Communicator& comm, const Launch& launch) {
  const bool takes = role.has_block && !(role.has_both && recvbuf.is_in_place());
  const Buffer mine = takes ? recvbuf.Check() : Buffer();
  if (role.has_both) RejectAlias(blocks[role.root], mine, comm);
  if (role.has_both) AnnounceOwnBlock(blocks[role.root], mine);
  Collective call(launch, comm, {.root = role.root});
  if (takes && !role.is_root) call->ReceiveFromPeer(role.root, mine);
  for (int rank = 0; rank < std::ssize(blocks); ++rank) {
    if (rank != role.root) {
      call->SendToPeer(rank, blocks[rank]);
    } else if (takes) {
      call->Copy(call->Input(blocks[rank]), call->Output(mine));
    }
  }
  call.Run();
}

void AllgatherAcross(const Buffer& mine, std::span<const Buffer> blocks, Communicator& comm,
                     const Launch& launch) {
  Collective call(launch, comm);
  const ConstBytes packed = call->Input(mine);
  for (int rank = 0; rank < std::ssize(blocks); ++rank) {
    call->ReceiveFromPeer(rank, blocks[rank]);
    call->SendToPeer(rank, packed, &mine);
  }
  call.Run();
}

// What this rank gives to an Allgather, in whose result it has the block `own`.
Buffer Contribution(const BufferArgument& sendbuf, const Buffer& own, const Communicator& comm) {
  if (sendbuf.is_in_place()) return own;
  const Buffer mine = sendbuf.Check();
  RejectAlias(mine, own, comm);
  AnnounceOwnBlock(mine, own);
  return mine;
}

void AllgatherWithin(const Buffer& mine, bool in_place, std::span<const Buffer> buffers,
                     const coll::Offsets& offsets, Communicator& comm, const Launch& launch) {
  Collective call(launch, comm, {.data = buffers});
  call->AllowInPlace(in_place);
  const Bytes all = call->Output(buffers);
  coll::Allgather(*call, call->Input(mine), all, offsets);
  call.Run();
}

void AlltoallDirectly(std::span<const Buffer> sources, std::span<const Buffer> targets,
                      bool in_place, Communicator& comm, const Launch& launch) {
  if (!in_place && !comm.is_inter()) RejectAlias(sources[comm.rank()], targets[comm.rank()], comm);
  if (launch.blocks() && coll::TryFlatAlltoallv(comm, sources, targets)) return;
  Collective call(launch, comm);
  call->AllowInPlace(in_place);
  std::vector<coll::BlockPair> pairs;
  pairs.reserve(targets.size());
  for (size_t rank = 0; rank < targets.size(); ++rank) {
    pairs.push_back({in_place ? call->CopyOfInput(sources[rank]) : call->Input(sources[rank]),
                     call->Output(targets[rank]), &sources[rank], &targets[rank]});
  }
  if (comm.is_inter()) {
    for (int rank = 0; rank < std::ssize(targets); ++rank) {
      call->ReceiveFromPeer(rank, pairs[rank].incoming, &targets[rank]);
      call->SendToPeer(rank, pairs[rank].outgoing, &sources[rank]);
    }
  } else {
    coll::Exchange(*call, [&](int rank) { return pairs[rank]; });
  }
  call.Run();
}

void BroadcastAcross(Schedule& schedule, const Buffer& buffer, int root) {
  if (root == MPI_ROOT) schedule.SendToPeer(0, buffer);
  if (root < 0) return;
  schedule.RelayFromRoot();
  const Bytes data = schedule.Output(buffer);
  if (schedule.rank() == 0) schedule.ReceiveFromPeer(root, data, &buffer);
  schedule.Await();
  coll::Broadcast(schedule, data, 0);
}

}  // namespace

void Barrier(Communicator& comm, const Launch& launch) {
  if (launch.blocks() && coll::TryFlatBarrier(comm)) return;
  Collective call(launch, comm, comm.NextCollectiveOfEveryone());
  coll::Barrier(*call);
  call.Run();
}

void Bcast(const BufferArgument& unchecked, int root, Communicator& comm, const Launch& launch) {
  const Buffer buffer = root == MPI_PROC_NULL ? Buffer() : unchecked.Check();
  if (launch.blocks() && coll::TrySmallBroadcast(comm, buffer, root)) return;
  Collective call(launch, comm, {.root = root, .data = {&buffer, 1}});
  if (comm.is_inter()) {
    BroadcastAcross(*call, buffer, root);
  } else if (comm.rank() == root) {
    const ConstBytes data = call->Input(buffer);
    coll::Broadcast(*call, BytesAt(AddressOf(data.data()), data.size()), root);
  } else {
    call->RelayFromRoot();
    coll::Broadcast(*call, call->Output(buffer), root);
  }
  call.Run();
}

void Gather(const BufferArgument& sendbuf, const BufferArgument& recvbuf, int root,
            Communicator& comm, const Launch& launch) {
  const Role role(root, comm);
  if (comm.is_inter()) {
    GatherDirectly(sendbuf, role.is_root ? recvbuf.CheckBlocks(comm.peer_count()) : Buffers(), role,
                   comm, launch);
    return;
  }
  const bool in_place = role.is_root && sendbuf.is_in_place();
  const Buffer all = role.is_root ? recvbuf.CheckTimes(comm.size()) : Buffer();
  const Buffer mine = in_place ? recvbuf.CheckBlock(root) : sendbuf.Check();
  const Buffer block = role.is_root ? recvbuf.CheckBlock(root) : mine;
  if (role.is_root && !in_place) RejectAlias(mine, block, comm);
  AnnounceOwnBlock(mine, block);
  Collective call(launch, comm, {.root = root, .data = {&block, 1}});
  call->AllowInPlace(in_place);
  if (!role.is_root) call->RelayToRoot();
  coll::Gather(*call, call->Input(mine), call->Output(all), root);
  call.Run();
}

void Scatter(const BufferArgument& sendbuf, const BufferArgument& recvbuf, int root,
             Communicator& comm, const Launch& launch) {
  const Role role(root, comm);
  if (comm.is_inter()) {
    ScatterDirectly(role.is_root ? sendbuf.CheckBlocks(comm.peer_count()) : Buffers(), recvbuf,
                    role, comm, launch);
    return;
  }
  const Buffer all = role.is_root ? sendbuf.CheckTimes(comm.size()) : Buffer();
  const Buffer mine = role.is_root && recvbuf.is_in_place() ? Buffer() : recvbuf.Check();
  const Buffer block = role.is_root ? sendbuf.CheckBlock(root) : mine;
  if (role.is_root) RejectAlias(block, mine, comm);
  AnnounceOwnBlock(block, mine);
  Collective call(launch, comm, {.root = root, .data = {&block, 1}});
  if (!role.is_root) call->RelayFromRoot();
  coll::Scatter(*call, call->Input(all), call->Output(mine), root);
  call.Run();
}

void Gatherv(const BufferArgument& sendbuf, const BlocksArgument& recvbuf, int root,
             Communicator& comm, const Launch& launch) {
  const Role role(root, comm);
  GatherDirectly(sendbuf, role.is_root ? recvbuf.Check(comm.peer_count()) : Buffers(), role, comm,
                 launch);
}

void Scatterv(const BlocksArgument& sendbuf, const BufferArgument& recvbuf, int root,
              Communicator& comm, const Launch& launch) {
  const Role role(root, comm);
  ScatterDirectly(role.is_root ? sendbuf.Check(comm.peer_count()) : Buffers(), recvbuf, role, comm,
                  launch);
}

void Allgather(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Communicator& comm,
               const Launch& launch) {
  const int ranks = comm.peer_count();
  if (comm.is_inter()) {
    AllgatherAcross(sendbuf.Check(), recvbuf.CheckBlocks(ranks), comm, launch);
    return;
  }
  const Buffer all = recvbuf.CheckTimes(ranks);
  const Buffer mine = Contribution(sendbuf, recvbuf.CheckBlock(comm.rank()), comm);
  if (launch.blocks() && coll::TryFlatAllgather(comm, mine, all)) return;
  AllgatherWithin(mine, sendbuf.is_in_place(), {&all, 1},
                  coll::EqualBlocks(ranks, all.size() / ranks), comm, launch);
}

void Allgatherv(const BufferArgument& sendbuf, const BlocksArgument& recvbuf, Communicator& comm,
                const Launch& launch) {
  const Buffers blocks = recvbuf.Check(comm.peer_count());
  if (comm.is_inter()) {
    AllgatherAcross(sendbuf.Check(), blocks, comm, launch);
    return;
  }
  const Buffer mine = Contribution(sendbuf, blocks[comm.rank()], comm);
  if (launch.blocks() && coll::TryFlatAllgatherv(comm, mine, blocks)) return;
  coll::Offsets offsets{0};
  for (const Buffer& block : blocks) offsets.push_back(offsets.back() + block.size());
  AllgatherWithin(mine, sendbuf.is_in_place(), blocks, offsets, comm, launch);
}

void Alltoall(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Communicator& comm,
              const Launch& launch) {
  const int ranks = comm.peer_count();
  if (comm.is_inter()) {
    AlltoallDirectly(sendbuf.CheckBlocks(ranks), recvbuf.CheckBlocks(ranks), false, comm, launch);
    return;
  }
  const bool in_place = sendbuf.is_in_place();
  const Buffer incoming = recvbuf.CheckTimes(ranks);
  const Buffer outgoing = in_place ? incoming : sendbuf.CheckTimes(ranks);
  if (!in_place) RejectAlias(outgoing, incoming, comm);
  AnnounceOwnBlock(outgoing, incoming);
  if (launch.blocks() && coll::TryFlatAlltoall(comm, outgoing, incoming)) return;
  Collective call(launch, comm, {.data = {&incoming, 1}});
  call->AllowInPlace(in_place);
  coll::Alltoall(*call, in_place ? call->CopyOfInput(outgoing) : call->Input(outgoing),
                 call->Output(incoming));
  call.Run();
}

void Alltoallv(const BlocksArgument& sendbuf, const BlocksArgument& recvbuf, Communicator& comm,
               const Launch& launch) {
  const bool in_place = sendbuf.is_in_place() && !comm.is_inter();
  const Buffers targets = recvbuf.Check(comm.peer_count());
  AlltoallDirectly(in_place ? targets : sendbuf.Check(comm.peer_count()), targets, in_place, comm,
                   launch);
}

void Alltoallw(const BlocksArgument& sendbuf, const BlocksArgument& recvbuf, Communicator& comm,
               const Launch& launch) {
  Alltoallv(sendbuf, recvbuf, comm, launch);
}

}  // namespace limpid::api

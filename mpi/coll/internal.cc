#include "mpi/coll/internal.h"

#include <algorithm>

#include "mpi/coll/movement.h"

namespace limpid::mpi::coll {
namespace {

Ref<Communicator> Inheriting(const Communicator& parent, Group& group, pml::Context context) {
  Ref comm = Make<Communicator>(group, context);
  comm->set_error_handler(parent.error_handler());
  return comm;
}

}  // namespace

void Synchronize(Communicator& comm, const check::CollectiveFacts& facts) {
  Schedule schedule(comm.NextCollective(facts));
  Barrier(schedule);
  schedule.Run();
}

void ShareBytes(Communicator& comm, ConstBytes mine, Bytes all) {
  CopyBytes(all.data() + comm.rank() * mine.size(), mine);
  Schedule schedule(comm.NextCollective());
  Allgather(schedule, all, EqualBlocks(comm.size(), mine.size()));
  schedule.Run();
}

Ref<Communicator> NewCommunicator(const Communicator& parent, Group& group, const Team& team) {
  pml::Context context = Communicator::FreshContext();
  Schedule schedule(team);
  Broadcast(schedule, WritableBytesOf(context), 0);
  schedule.Run();
  return Inheriting(parent, group, context);
}

Ref<Communicator> Split(Communicator& parent, int color, int key) {
  struct Wish {
    pml::Context context;
    int color;
    int key;
  };
  const std::vector<Wish> wishes = Share(parent, Wish{Communicator::FreshContext(), color, key});
  if (color == MPI_UNDEFINED) return {};
  std::vector<int> members;
  for (int rank = 0; rank < parent.size(); ++rank) {
    if (wishes[rank].color == color) members.push_back(rank);
  }
  std::ranges::sort(members, {}, [&](int rank) { return std::pair(wishes[rank].key, rank); });
  const pml::Context context = wishes[members.front()].context;
  for (int& member : members) member = parent.group().JobRank(member);
  return Inheriting(parent, *Group::Of(std::move(members)), context);
}

}  // namespace limpid::mpi::coll

#pragma once

#include <string_view>

#include "mpi/coll/launch.h"
#include "mpi/comm/communicator.h"

// The collective operations that make communicators. One that has a parent has its error handler.
namespace limpid::mpi::coll {

// Without attributes and hints.
Ref<Communicator> Duplicate(Communicator& parent, const Launch& launch = {});

// All ranks call it, and pass the same or disjoint groups. Null for those that are not in theirs.
Ref<Communicator> Subset(Communicator& parent, Group& group);

// Null for the ranks whose `color` is MPI_UNDEFINED, or that the other side does not have.
Ref<Communicator> Split(Communicator& parent, int color, int key);

// Only the ranks of `group` call these.
Ref<Communicator> OfTeam(Group& group, const Team& team);
Ref<Communicator> OfGroup(Group& group, std::string_view tag);
pml::Context ContextOfTag(std::string_view tag);

Ref<Communicator> Merge(Communicator& inter, bool high);

// How the leader of one group talks to that of another.
struct LeaderLine {
  int process;
  pml::Context context;  // Not one for the user's messages.
  int tag;
};

// An intercommunicator between the group of `local` and another, perhaps of other jobs. Only the
// leader runs `find_other_leader`, whose error all of its group raise.
Ref<Communicator> Bridge(Communicator& local, int leader,
                         FunctionRef<LeaderLine()> find_other_leader);

}  // namespace limpid::mpi::coll

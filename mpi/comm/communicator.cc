#include "mpi/comm/communicator.h"

#include <climits>

#include "base/hash.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {
namespace {

struct AloneService final : Service {
  const Ref<Communicator> comm =
      Make<Communicator>(*Group::Of({runtime().job.rank()}), Communicator::FreshContext());
};

}  // namespace

constinit HandleTable Communicator::handles({"communicator", "MPI_COMM_NULL", 256, MPI_ERR_COMM});

Communicator::Communicator(Group& group, pml::Context context)
    : ErrorScope(ObjectKind::kCommunicator),
      group_(&group),
      peers_(&group),
      everyone_(&group),
      context_(context) {
  for (const char* key :
       {"mpi_assert_no_any_tag", "mpi_assert_no_any_source", "mpi_assert_exact_length",
        "mpi_assert_allow_overtaking", "mpi_assert_strict_persistent_collective_ordering"}) {
    hints.Set(key, "false");
  }
  hints.Set("mpi_memory_alloc_kinds", kMemoryKinds);
}

Communicator::Communicator(Group& group, Group& remote, bool comes_first, pml::Context context)
    : Communicator(group, context) {
  peers_ = Ref(&remote);
  peer_count_ = remote.size();
  everyone_ = comes_first ? group.FollowedBy(remote) : remote.FollowedBy(group);
}

Communicator& Communicator::Alone() { return *runtime().service<AloneService>().comm; }

pml::Context Communicator::FreshContext() {
  static uint64_t issued = 0;
  const Job& job = runtime().job;
  return ContextFrom(job.id() + ++issued * job.size() + job.rank());
}

pml::Context Communicator::ChildContext(int variant) const {
  return ContextFrom(Mix(Mix(context_, collectives_), variant));
}

Team Communicator::NextCollective(const CollectiveArguments& arguments) {
  events::collective_called(*this, arguments);
  return {*group_, context(Channel::kCollectives), static_cast<int>(collectives_++ & INT_MAX),
          *peers_};
}

Team Communicator::NextCollectiveOfEveryone(const CollectiveArguments& arguments) {
  const Team team = NextCollective(arguments);
  return {*everyone_, team.context, team.tag};
}

}  // namespace limpid::mpi

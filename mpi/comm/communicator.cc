#include "mpi/comm/communicator.h"

#include <climits>
#include <numeric>

#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

constinit HandleTable Communicator::handles({"communicator", "MPI_COMM_NULL", 256, MPI_ERR_COMM});

Communicator::Communicator(Group& group, pml::Context context)
    : ErrorScope(ObjectKind::kCommunicator), group_(&group), context_(context) {
  for (const char* key : {"mpi_assert_no_any_tag", "mpi_assert_no_any_source",
                          "mpi_assert_exact_length", "mpi_assert_allow_overtaking"}) {
    hints.Set(key, "false");
  }
}

void Communicator::CreatePredefined() {
  const auto define = [](MPI_Comm handle, const char* name, std::vector<int> members,
                         pml::Context context) {
    const Ref comm = Make<Communicator>(*Group::Of(std::move(members)), context);
    comm->name = name;
    Predefine(handle, *comm);
  };
  Predefine(MPI_GROUP_EMPTY, *Make<Group>(std::vector<int>()));
  std::vector<int> everyone(runtime().job.size());
  std::iota(everyone.begin(), everyone.end(), 0);
  define(MPI_COMM_WORLD, "MPI_COMM_WORLD", std::move(everyone), 0);
  define(MPI_COMM_SELF, "MPI_COMM_SELF", {runtime().job.rank()}, FreshContext());
}

pml::Context Communicator::FreshContext() {
  static pml::Context issued = 0;
  const Job& job = runtime().job;
  return (++issued * job.size() + job.rank()) * pml::kContextsEach;
}

Team Communicator::NextCollective(const Group& members, const check::CollectiveFacts& facts) {
  if constexpr (kChecked) {
    if (size() > 1) {
      check::Checker::Get().collectives.Note(context_, group_->JobRank((rank() + 1) % size()),
                                             facts, !error_handler().is_fatal());
    }
  }
  return {members, context_ + kCollectives, static_cast<int>(collectives_++ & INT_MAX)};
}

}  // namespace limpid::mpi

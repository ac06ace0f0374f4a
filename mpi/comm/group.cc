#include "mpi/comm/group.h"

#include <algorithm>

#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

constinit HandleTable Group::handles({"group", "MPI_GROUP_NULL", 264, MPI_ERR_GROUP});

Group::Group(std::vector<int> members) : members_(std::move(members)) {
  const auto self = std::ranges::find(members_, runtime().job.rank());
  if (self != members_.end()) rank_ = static_cast<int>(self - members_.begin());
}

Ref<Group> Group::Of(std::vector<int> members) {
  return members.empty() ? Ref(Find<Group>(MPI_GROUP_EMPTY)) : Make<Group>(std::move(members));
}

int Group::RankOf(int job_rank) const {
  if (ranks_by_job_rank_.empty()) {
    ranks_by_job_rank_.assign(runtime().job.size(), MPI_UNDEFINED);
    for (int rank = 0; rank < size(); ++rank) ranks_by_job_rank_[members_[rank]] = rank;
  }
  return ranks_by_job_rank_[job_rank];
}

bool Group::IsSubsetOf(const Group& other) const {
  return std::ranges::all_of(members_, [&](int member) { return other.Contains(member); });
}

int Group::Compare(const Group& other) const {
  if (members_ == other.members_) return MPI_IDENT;
  return size() == other.size() && IsSubsetOf(other) ? MPI_SIMILAR : MPI_UNEQUAL;
}

}  // namespace limpid::mpi

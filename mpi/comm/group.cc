#include "mpi/comm/group.h"

#include <algorithm>
#include <numeric>

#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

constinit HandleTable Group::handles({"group", "MPI_GROUP_NULL", 264, MPI_ERR_GROUP});

Group::Group(std::vector<int> members, Session* session)
    : members_(std::move(members)), session_(session) {
  btl::Directory& directory = runtime().network.directory();
  for (int rank = 0; rank < size(); ++rank) {
    if (members_[rank] == directory.self()) rank_ = rank;
    if (!directory.IsForeign(members_[rank])) continue;
    has_foreign_members_ = true;
    directory.Hold(members_[rank]);
  }
}

Group::~Group() {
  if (!has_foreign_members_) return;
  btl::Directory& directory = runtime().network.directory();
  for (const int member : members_) {
    if (directory.IsForeign(member)) directory.Release(member);
  }
}

Ref<Group> Group::Of(std::vector<int> members, Session* session) {
  return members.empty() ? Ref(Find<Group>(MPI_GROUP_EMPTY))
                         : Make<Group>(std::move(members), session);
}

const Hosts* Group::hosts() const {
  const std::vector<int>& all = runtime().job.host_labels();
  if (!std::exchange(knows_hosts_, true) && !all.empty() && !has_foreign_members_) {
    std::vector<int> labels(members_.size());
    std::ranges::transform(members_, labels.begin(), [&](int member) { return all[member]; });
    hosts_ = Hosts::Of(labels, rank_);
  }
  return hosts_ ? &*hosts_ : nullptr;
}

Ref<Group> Group::OfJob(Session* session) {
  std::vector<int> everyone(runtime().job.size());
  std::iota(everyone.begin(), everyone.end(), 0);
  return Of(std::move(everyone), session);
}

Ref<Group> Group::FollowedBy(const Group& others) const {
  std::vector<int> members = members_;
  for (const int member : others.members_) {
    if (!Contains(member)) members.push_back(member);
  }
  return (members_.empty() ? others : *this).Derived(std::move(members));
}

int Group::RankOf(int process) const {
  if (ranks_by_process_.empty() && !members_.empty()) {
    ranks_by_process_.assign(std::ranges::max(members_) + 1, MPI_UNDEFINED);
    for (int rank = 0; rank < size(); ++rank) ranks_by_process_[members_[rank]] = rank;
  }
  return process < std::ssize(ranks_by_process_) ? ranks_by_process_[process] : MPI_UNDEFINED;
}

bool Group::IsSubsetOf(const Group& other) const {
  return std::ranges::all_of(members_, [&](int member) { return other.Contains(member); });
}

int Group::Compare(const Group& other) const {
  if (members_ == other.members_) return MPI_IDENT;
  return size() == other.size() && IsSubsetOf(other) ? MPI_SIMILAR : MPI_UNEQUAL;
}

}  // namespace limpid::mpi

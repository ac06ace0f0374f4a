#pragma once

#include <span>
#include <vector>

#include "mpi/object/handles.h"

namespace limpid::mpi {

// An ordered set of the job's ranks. It never changes.
class Group : public Object {
 public:
  using Handle = MPI_Group;
  static HandleTable handles;

  explicit Group(std::vector<int> members);

  // MPI_GROUP_EMPTY if there are no members.
  static Ref<Group> Of(std::vector<int> members);

  int size() const { return static_cast<int>(members_.size()); }
  int rank() const { return rank_; }  // Of this process, or MPI_UNDEFINED.
  std::span<const int> members() const { return members_; }
  int JobRank(int rank) const { return members_[rank]; }
  int RankOf(int job_rank) const;  // Or MPI_UNDEFINED.
  bool Contains(int job_rank) const { return RankOf(job_rank) != MPI_UNDEFINED; }
  bool IsSubsetOf(const Group& other) const;

  // MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL.
  int Compare(const Group& other) const;

 private:
  const std::vector<int> members_;
  int rank_ = MPI_UNDEFINED;
  mutable std::vector<int> ranks_by_job_rank_;  // Built on first use.
};

}  // namespace limpid::mpi

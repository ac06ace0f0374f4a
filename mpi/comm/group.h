#pragma once

#include <mpi.h>

#include <span>
#include <vector>

#include "mpi/comm/hosts.h"
#include "mpi/comm/session.h"
#include "mpi/object/handles.h"

namespace limpid::mpi {

// An ordered set of processes, by their numbers in the btl::Directory. It never changes.
class Group : public Object {
 public:
  using Handle = MPI_Group;
  static HandleTable handles;

  Group(std::vector<int> members, Session* session);
  ~Group() override;

  // MPI_GROUP_EMPTY if there are no members.
  static Ref<Group> Of(std::vector<int> members, Session* session = nullptr);
  static Ref<Group> OfJob(Session* session);
  // Of this one's session.
  Ref<Group> Derived(std::vector<int> members) const { return Of(std::move(members), session()); }
  Ref<Group> FollowedBy(const Group& others) const;

  int size() const { return size_; }
  int rank() const { return rank_; }  // Of this process, or MPI_UNDEFINED.
  std::span<const int> members() const { return members_; }
  Session* session() const { return session_.get(); }  // Null in the world model.
  bool has_foreign_members() const { return has_foreign_members_; }

  int Process(int rank) const { return members_[rank]; }
  int RankOf(int process) const;  // Or MPI_UNDEFINED.
  bool Contains(int process) const { return RankOf(process) != MPI_UNDEFINED; }
  bool IsSubsetOf(const Group& other) const;

  // For a member. Null on all of them or on none.
  const Hosts* hosts() const;

  // MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL.
  int Compare(const Group& other) const;

 private:
  const std::vector<int> members_;
  const Ref<Session> session_;
  const int size_ = static_cast<int>(members_.size());
  int rank_ = MPI_UNDEFINED;
  bool has_foreign_members_ = false;
  mutable std::vector<int> ranks_by_process_;  // Built on first use.
  mutable std::optional<Hosts> hosts_;
  mutable bool knows_hosts_ = false;
};

}  // namespace limpid::mpi

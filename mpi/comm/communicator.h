#pragma once

#include "mpi/check/collective_matcher.h"
#include "mpi/comm/group.h"
#include "mpi/object/attributes.h"
#include "mpi/object/error_handler.h"
#include "mpi/object/info.h"
#include "mpi/pml/envelope.h"

namespace limpid::mpi {

// The ranks that run one collective operation, and what keeps its messages apart from all others.
struct Team {
  const Group& group;
  pml::Context context;
  int tag;
};

class Communicator : public ErrorScope {
 public:
  using Handle = MPI_Comm;
  static HandleTable handles;

  Communicator(Group& group, pml::Context context);

  // Makes MPI_COMM_WORLD, MPI_COMM_SELF and MPI_GROUP_EMPTY.
  static void CreatePredefined();

  // A context that no rank has used or will pick again. A new communicator takes its first
  // member's, so the members need no agreement, and creations may overlap.
  static pml::Context FreshContext();

  Group& group() const { return *group_; }
  pml::Context context() const { return context_; }
  int rank() const { return group_->rank(); }
  int size() const { return group_->size(); }

  pml::Envelope Outgoing(int tag) const { return {context_, rank(), tag}; }
  pml::Envelope Incoming(int source, int tag) const { return {context_, source, tag}; }

  // For the next collective operation, in which only `members` communicate. All ranks call it.
  Team NextCollective(const Group& members, const check::CollectiveFacts& facts = {});
  Team NextCollective(const check::CollectiveFacts& facts = {}) {
    return NextCollective(*group_, facts);
  }

  // For an operation that only `members` call.
  Team Subteam(const Group& members, int tag) const { return {members, context_ + kSubteams, tag}; }

  Attributes attributes{*this, ObjectKind::kCommunicator};
  KeyValues hints;

 private:
  static constexpr pml::Context kCollectives = 1;
  static constexpr pml::Context kSubteams = 2;

  const Ref<Group> group_;
  const pml::Context context_;
  uint32_t collectives_ = 0;
};

}  // namespace limpid::mpi

#pragma once

#include <memory>

#include "mpi/comm/group.h"
#include "mpi/comm/topology.h"
#include "mpi/datatype/buffer.h"
#include "mpi/events/collectives.h"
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
  const Group& peers = group;  // The other side, on an intercommunicator.
};

class Communicator : public ErrorScope {
 public:
  using Handle = MPI_Comm;
  static HandleTable handles;

  // A communicator's contexts, counted from its first.
  enum class Channel : uint8_t { kMessages, kCollectives, kSubteams, kLeaders, kPartitions };

  Communicator(Group& group, pml::Context context);
  // An intercommunicator. Exactly one side `comes_first`.
  Communicator(Group& group, Group& remote, bool comes_first, pml::Context context);

  // Of this process alone, for calls that need one but have none.
  static Communicator& Alone();

  // A context that no process has used or will pick again, but by a chance of 2^-61 for a pair.
  static pml::Context FreshContext();
  static pml::Context ContextFrom(uint64_t hash) { return hash * pml::kContextsEach; }

  // For a communicator that the latest collective call makes. All ranks compute the same for the
  // same `variant`, so they need no agreement, and creations may overlap.
  pml::Context ChildContext(int variant = 0) const;

  Group& group() const { return *group_; }
  int rank() const { return rank_; }
  int size() const { return group_->size(); }
  pml::Context context(Channel channel = Channel::kMessages) const {
    return context_ + static_cast<pml::Context>(channel);
  }

  bool is_inter() const { return everyone_.get() != group_.get(); }
  bool comes_first() const { return everyone_->rank() == rank(); }
  // Whom ranks in messages name: the remote group, or else the local one.
  Group& peers() const { return *peers_; }
  int peer_count() const { return peer_count_; }
  // Both groups, in an order that both know.
  Group& everyone() const { return *everyone_; }

  pml::Envelope Outgoing(int tag) const { return {context_, rank(), tag}; }
  pml::Envelope Incoming(int source, int tag) const { return {context_, source, tag}; }

  // For the next collective operation. All ranks call one of these.
  Team NextCollective(const CollectiveArguments& arguments = {});
  Team NextCollectiveOfEveryone(const CollectiveArguments& arguments = {});
  uint64_t collectives() const { return collectives_; }  // So far.

  // For an operation that only `members` call.
  Team Subteam(const Group& members, int tag) const {
    return {members, context(Channel::kSubteams), tag};
  }

  Attributes attributes{*this, ObjectKind::kCommunicator};
  KeyValues hints;
  std::shared_ptr<const Topology> topology;
  Ref<SendBuffer> send_buffer;

  // Belong to coll::SharedExchange.
  Ref<Object> exchange;
  int calls_without_exchange = 0;

 private:
  const Ref<Group> group_;
  Ref<Group> peers_;
  Ref<Group> everyone_;
  const pml::Context context_;
  // Copies, which spare each message a load that waits for another.
  const int rank_ = group_->rank();
  int peer_count_ = group_->size();
  uint64_t collectives_ = 0;
};

}  // namespace limpid::mpi

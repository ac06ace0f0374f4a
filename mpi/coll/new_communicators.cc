#include "mpi/coll/new_communicators.h"

#include <algorithm>

#include "base/hash.h"
#include "mpi/coll/collective.h"
#include "mpi/coll/internal.h"
#include "mpi/coll/movement.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi::coll {
namespace {

// `remote` counts only if the parent is an intercommunicator.
Ref<Communicator> Child(const Communicator& parent, Group& group, Group& remote, int variant) {
  const pml::Context context = parent.ChildContext(variant);
  Ref child = parent.is_inter() ? Make<Communicator>(group, remote, parent.comes_first(), context)
                                : Make<Communicator>(group, context);
  child->set_error_handler(parent.error_handler());
  return child;
}

// What one leader tells the other of its group.
struct Side {
  pml::Context context;
  uint64_t only_job;  // 0 if its members are of several.
  uint64_t leader_job;
  int32_t leader_rank;
  int32_t size;
};

class Bridging {
 public:
  Bridging(Communicator& local, int leader, const LeaderLine& line)
      : local_(local), leader_(leader), line_(line) {}

  // Gives all of this group what the other leader passes as `ours`.
  void Swap(ConstBytes ours, Bytes theirs) const {
    if (local_.rank() == leader_) {
      const Ref other = Group::Of({line_.process});
      const Ref self = Group::Of({runtime().job.rank()});
      Schedule schedule({*self, line_.context, line_.tag, *other});
      schedule.SendToPeer(0, ours);
      schedule.ReceiveFromPeer(0, theirs);
      schedule.Run();
    }
    BroadcastBytes(local_, theirs, leader_);
  }

  template <class T>
  std::vector<T> Swap(std::span<const T> ours, int their_count) const {
    std::vector<T> theirs(their_count);
    Swap(std::as_bytes(ours), std::as_writable_bytes(std::span(theirs)));
    return theirs;
  }

  std::vector<int> RemoteMembers(const Side& ours, const Side& theirs) const {
    if (ours.only_job != 0 && ours.only_job == theirs.only_job)
      return Swap(local_.group().members(), theirs.size);
    btl::Network& network = runtime().network;
    const std::vector<btl::Contact> contacts = Share(local_, network.OpenToOtherJobs());
    std::vector<int> members;
    for (const btl::Contact& contact : Swap<btl::Contact>(contacts, theirs.size))
      members.push_back(network.directory().Admit(contact));
    return members;
  }

 private:
  Communicator& local_;
  const int leader_;
  const LeaderLine line_;
};

}  // namespace

Ref<Communicator> Duplicate(Communicator& parent, const Launch& launch) {
  Collective call(launch, parent);
  Ref copy = Child(parent, parent.group(), parent.peers(), 0);
  copy->topology = parent.topology;
  call.Run();
  return copy;
}

Ref<Communicator> Subset(Communicator& parent, Group& group) {
  const bool is_member = group.rank() != MPI_UNDEFINED;
  if (parent.is_inter()) return Split(parent, is_member ? 0 : MPI_UNDEFINED, group.rank());
  Collective call({}, parent);
  Ref<Communicator> child;
  if (is_member) child = Child(parent, group, group, parent.group().RankOf(group.Process(0)));
  call.Run();
  return child;
}

Ref<Communicator> Split(Communicator& parent, int color, int key) {
  struct Wish {
    int color;
    int key;
  };
  const std::vector<Wish> wishes = Share(parent, Wish{color, key});
  if (color == MPI_UNDEFINED) return {};
  const auto part_of = [&](const Group& side) {
    const Wish* side_wishes = &wishes[parent.everyone().RankOf(side.Process(0))];
    std::vector<int> members;
    for (int rank = 0; rank < side.size(); ++rank) {
      if (side_wishes[rank].color == color) members.push_back(rank);
    }
    std::ranges::sort(members, {},
                      [&](int rank) { return std::pair(side_wishes[rank].key, rank); });
    for (int& member : members) member = side.Process(member);
    return side.Derived(std::move(members));
  };
  const Ref local = part_of(parent.group());
  const Ref remote = parent.is_inter() ? part_of(parent.peers()) : local;
  return remote->size() == 0 ? Ref<Communicator>() : Child(parent, *local, *remote, color);
}

Ref<Communicator> OfTeam(Group& group, const Team& team) {
  pml::Context context = Communicator::FreshContext();
  Schedule schedule(team);
  // No message may come before its receiver has left an earlier session, which would report it.
  Barrier(schedule);
  Broadcast(schedule, WritableBytesOf(context), 0);
  schedule.Run();
  return Make<Communicator>(group, context);
}

pml::Context ContextOfTag(std::string_view tag) {
  return Communicator::ContextFrom(Hash(tag)) + static_cast<int>(Communicator::Channel::kSubteams);
}

Ref<Communicator> OfGroup(Group& group, std::string_view tag) {
  return OfTeam(group, {group, ContextOfTag(tag), 0});
}

Ref<Communicator> Merge(Communicator& inter, bool high) {
  const std::vector<int> highs = Share(inter, int{high});
  const bool other_is_high = (inter.comes_first() ? highs.back() : highs.front()) != 0;
  const bool comes_first = high == other_is_high ? inter.comes_first() : !high;
  Ref merged = Make<Communicator>(comes_first ? *inter.group().FollowedBy(inter.peers())
                                              : *inter.peers().FollowedBy(inter.group()),
                                  inter.ChildContext());
  merged->set_error_handler(inter.error_handler());
  return merged;
}

Ref<Communicator> Bridge(Communicator& local, int leader,
                         FunctionRef<LeaderLine()> find_other_leader) {
  const Job& job = runtime().job;
  LeaderLine line{};
  AtRoot(local, leader, [&] {
    line = find_other_leader();
    if (local.group().Contains(line.process))
      Raise(MPI_ERR_RANK, "the leader of the remote group is in the local group");
  });
  Side ours{Communicator::FreshContext(), local.group().has_foreign_members() ? 0 : job.id(),
            job.id(), job.rank(), local.size()};
  BroadcastBytes(local, WritableBytesOf(ours), leader);
  const Bridging bridging(local, leader, line);
  Side theirs{};
  bridging.Swap(BytesOf(ours), WritableBytesOf(theirs));
  const Ref remote = local.group().Derived(bridging.RemoteMembers(ours, theirs));
  if (std::ranges::any_of(remote->members(), [&](int one) { return local.group().Contains(one); }))
    Raise(MPI_ERR_GROUP, "the two groups of an intercommunicator must have no process in common");
  const bool comes_first = std::pair(ours.leader_job, ours.leader_rank) <
                           std::pair(theirs.leader_job, theirs.leader_rank);
  Ref inter = Make<Communicator>(local.group(), *remote, comes_first,
                                 comes_first ? ours.context : theirs.context);
  inter->set_error_handler(local.error_handler());
  return inter;
}

}  // namespace limpid::mpi::coll

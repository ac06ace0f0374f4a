#include "mpi/api/communicators.h"

#include <algorithm>

#include "mpi/api/arguments.h"
#include "mpi/coll/new_communicators.h"
#include "mpi/object/user_strings.h"

namespace limpid::api {

using namespace mpi;

namespace {

MPI_Comm PublishOrNull(const Ref<Communicator>& comm) {
  return comm ? Publish(*comm) : MPI_COMM_NULL;
}

void RequireSubset(const Group& group, const Communicator& comm) {
  if (!group.IsSubsetOf(comm.group())) {
    RaiseArgument(MPI_ERR_GROUP, "group", "has ranks that are not in ", comm.Describe());
  }
}

MPI_Comm Duplicate(Communicator& comm, const Info& info, const Launch& launch) {
  const Ref copy = coll::Duplicate(comm, launch);
  copy->hints.Adopt(info);
  return PublishWithAttributes(*copy, comm.attributes);
}

}  // namespace

void Comm_rank(Communicator& comm, int& rank) { rank = comm.rank(); }

void Comm_size(Communicator& comm, int& size) { size = comm.size(); }

void Comm_group(Communicator& comm, MPI_Group& group) { group = Publish(comm.group()); }

void Comm_remote_size(Communicator& comm, int& size) { size = comm.peer_count(); }

void Comm_remote_group(Communicator& comm, MPI_Group& group) { group = Publish(comm.peers()); }

void Comm_compare(Communicator& comm1, Communicator& comm2, int& result) {
  static_assert(MPI_IDENT < MPI_CONGRUENT && MPI_CONGRUENT < MPI_SIMILAR &&
                MPI_SIMILAR < MPI_UNEQUAL);
  result = std::max({comm1.group().Compare(comm2.group()), comm1.peers().Compare(comm2.peers()),
                     &comm1 == &comm2 ? MPI_IDENT : MPI_CONGRUENT});
}

void Comm_test_inter(Communicator& comm, int& flag) { flag = comm.is_inter(); }

void Comm_dup(Communicator& comm, MPI_Comm& newcomm) {
  Comm_dup_with_info(comm, Info::Empty(), newcomm);
}

void Comm_dup_with_info(Communicator& comm, const Info& info, MPI_Comm& newcomm) {
  newcomm = Duplicate(comm, info, {});
}

void Comm_idup(Communicator& comm, MPI_Comm& newcomm, MPI_Request& request) {
  Comm_idup_with_info(comm, Info::Empty(), newcomm, request);
}

void Comm_idup_with_info(Communicator& comm, const Info& info, MPI_Comm& newcomm,
                         MPI_Request& request) {
  newcomm = Duplicate(comm, info, {Launch::Form::kNonblocking, &request});
}

void Comm_create(Communicator& comm, Group& group, MPI_Comm& newcomm) {
  RequireSubset(group, comm);
  newcomm = PublishOrNull(coll::Subset(comm, group));
}

void Comm_create_group(Communicator& comm, Group& group, int tag, MPI_Comm& newcomm) {
  RequireSubset(group, comm);
  if (group.rank() == MPI_UNDEFINED) return;
  const Ref created = coll::OfTeam(group, comm.Subteam(group, tag));
  created->set_error_handler(comm.error_handler());
  newcomm = Publish(*created);
}

void Intercomm_create(Communicator& local_comm, int local_leader, MPI_Comm peer_comm,
                      int remote_leader, int tag, MPI_Comm& newintercomm) {
  newintercomm = Publish(
      *coll::Bridge(local_comm, arg::Member(local_leader, "local_leader", local_comm.group()), [&] {
        const auto& peers = arg::Object<Communicator>(peer_comm, "peer_comm");
        return coll::LeaderLine{
            peers.peers().Process(arg::Member(remote_leader, "remote_leader", peers.peers())),
            peers.context(Communicator::Channel::kLeaders), tag};
      }));
}

void Intercomm_merge(Communicator& intercomm, int high, MPI_Comm& newintracomm) {
  newintracomm = Publish(*coll::Merge(intercomm, high != 0));
}

void Comm_split(Communicator& comm, int color, int key, MPI_Comm& newcomm) {
  if (color < 0 && color != MPI_UNDEFINED) {
    RaiseArgument(MPI_ERR_ARG, "color", "is ", color,
                  ", but must be MPI_UNDEFINED if it is negative");
  }
  newcomm = PublishOrNull(coll::Split(comm, color, key));
}

void Comm_free(MPI_Comm& comm) {
  auto& object = Resolve<Communicator>(comm, "comm");
  if (object.is_predefined())
    RaiseArgument(MPI_ERR_COMM, "comm", "is predefined, and cannot be freed");
  object.attributes.DeleteAll();
  Withdraw(object, comm);
}

void Comm_set_name(Communicator& comm, std::string_view comm_name) {
  comm.name = ObjectName(comm_name);
}

void Comm_get_name(MPI_Comm comm, char* comm_name, int& resultlen) {
  resultlen = ReturnString(arg::NameOf<Communicator>(comm, "comm"), comm_name, MPI_MAX_OBJECT_NAME);
}

void Comm_set_info(Communicator& comm, const Info& info) { comm.hints.Adopt(info); }

void Comm_get_info(Communicator& comm, MPI_Info& info_used) {
  info_used = Publish(*Make<Info>(comm.hints));
}

}  // namespace limpid::api

#include "mpi/api/communicators.h"

#include "mpi/coll/internal.h"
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

MPI_Comm CreateFor(const Communicator& parent, Group& group, const Team& team) {
  if (group.rank() == MPI_UNDEFINED) return MPI_COMM_NULL;
  return Publish(*coll::NewCommunicator(parent, group, team));
}

}  // namespace

void Comm_rank(Communicator& comm, int& rank) { rank = comm.rank(); }

void Comm_size(Communicator& comm, int& size) { size = comm.size(); }

void Comm_group(Communicator& comm, MPI_Group& group) { group = Publish(comm.group()); }

void Comm_compare(Communicator& comm1, Communicator& comm2, int& result) {
  result = comm1.group().Compare(comm2.group());
  if (result == MPI_IDENT && &comm1 != &comm2) result = MPI_CONGRUENT;
}

// Without the calls that make them, there are neither intercommunicators nor spawned jobs.
void Comm_test_inter(Communicator& /*comm*/, int& flag) { flag = 0; }
void Comm_get_parent(MPI_Comm& parent) { parent = MPI_COMM_NULL; }

void Comm_dup(Communicator& comm, MPI_Comm& newcomm) {
  Comm_dup_with_info(comm, Info::Empty(), newcomm);
}

void Comm_dup_with_info(Communicator& comm, const Info& info, MPI_Comm& newcomm) {
  newcomm = MPI_COMM_NULL;
  const Ref copy = coll::NewCommunicator(comm, comm.group(), comm.NextCollective());
  copy->hints.Adopt(info);
  newcomm = PublishWithAttributes(*copy, comm.attributes);
}

void Comm_create(Communicator& comm, Group& group, MPI_Comm& newcomm) {
  RequireSubset(group, comm);
  newcomm = CreateFor(comm, group, comm.NextCollective(group));
}

void Comm_create_group(Communicator& comm, Group& group, int tag, MPI_Comm& newcomm) {
  RequireSubset(group, comm);
  newcomm = CreateFor(comm, group, comm.Subteam(group, tag));
}

void Comm_split(Communicator& comm, int color, int key, MPI_Comm& newcomm) {
  if (color < 0 && color != MPI_UNDEFINED) {
    RaiseArgument(MPI_ERR_ARG, "color", "is ", color,
                  ", but must be MPI_UNDEFINED if it is negative");
  }
  newcomm = PublishOrNull(coll::Split(comm, color, key));
}

void Comm_split_type(Communicator& comm, int split_type, int key, const Info& info,
                     MPI_Comm& newcomm) {
  const bool guided =
      split_type == MPI_COMM_TYPE_HW_GUIDED || split_type == MPI_COMM_TYPE_RESOURCE_GUIDED;
  if (!guided && split_type != MPI_COMM_TYPE_SHARED && split_type != MPI_COMM_TYPE_HW_UNGUIDED &&
      split_type != MPI_UNDEFINED) {
    RaiseArgument(MPI_ERR_ARG, "split_type", "is ", split_type, ", which is no split type");
  }
  // All ranks share one host. For a resource that is not known, the standard gives MPI_COMM_NULL.
  const std::string* resource = info.Find("mpi_hw_resource_type");
  const bool by_host = split_type == MPI_COMM_TYPE_SHARED ||
                       (guided && resource != nullptr && *resource == "mpi_shared_memory");
  const Ref result = coll::Split(comm, by_host ? 0 : MPI_UNDEFINED, key);
  if (result) result->hints.Adopt(info);
  newcomm = PublishOrNull(result);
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

void Comm_get_name(Communicator& comm, char* comm_name, int& resultlen) {
  resultlen = ReturnString(comm.name, comm_name, MPI_MAX_OBJECT_NAME);
}

void Comm_set_info(Communicator& comm, const Info& info) { comm.hints.Adopt(info); }

void Comm_get_info(Communicator& comm, MPI_Info& info_used) {
  info_used = Publish(*Make<Info>(comm.hints));
}

}  // namespace limpid::api

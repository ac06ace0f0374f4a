#include "mpi/api/sessions.h"

#include "mpi/api/arguments.h"
#include "mpi/api/call.h"
#include "mpi/bodies/environment/running.h"
#include "mpi/coll/new_communicators.h"
#include "mpi/object/user_strings.h"

namespace limpid::api {

using namespace mpi;

namespace {

constexpr auto kProcessSets = std::to_array<std::string_view>({"mpi://WORLD", "mpi://SELF"});

Ref<Group> ProcessSet(Session& session, std::string_view name) {
  if (Lowercase(name) == "mpi://world") return Group::OfJob(&session);
  if (Lowercase(name) == "mpi://self") return Group::Of({runtime().job.rank()}, &session);
  RaiseArgument(MPI_ERR_ARG, "pset_name", "is '", name,
                "', but there are only mpi://WORLD and mpi://SELF");
}

Ref<Communicator> OfOwnGroup(Group& group, std::string_view stringtag, ErrorHandler& errhandler) {
  if (stringtag.size() >= MPI_MAX_STRINGTAG_LEN)
    RaiseArgument(MPI_ERR_ARG, "stringtag", "is longer than ", MPI_MAX_STRINGTAG_LEN - 1, " bytes");
  if (group.rank() == MPI_UNDEFINED)
    Raise(MPI_ERR_GROUP, "the calling process is not in the group");
  Ref comm = coll::OfGroup(group, stringtag);
  comm->set_error_handler(errhandler);
  return comm;
}

}  // namespace

void Session_init(const Info& info, ErrorHandler& errhandler, MPI_Session& session) {
  const std::string* asked = info.Find("thread_level");
  const int level = asked == nullptr ? MPI_THREAD_MULTIPLE : ThreadLevelNamed(Trim(*asked));
  const Ref made = Make<Session>();
  made->set_error_handler(errhandler);
  made->hints.Set("thread_level", ThreadLevelName(level));
  made->hints.Set("mpi_memory_alloc_kinds", kMemoryKinds);
  StartUsing(level);
  // A level holds for one session, and another thread may have another.
  runtime().progress.AdmitThreads();
  session = Publish(*made);
}

void Session_finalize(MPI_Session& session) {
  Withdraw(Resolve<Session>(session, "session"), session);
  StopUsing(false);
}

void Session_get_info(Session& session, MPI_Info& info_used) {
  info_used = Publish(*Make<Info>(session.hints));
}

void Session_get_num_psets(Session& /*session*/, const Info& /*info*/, int& npset_names) {
  npset_names = kProcessSets.size();
}

void Session_get_nth_pset(Session& /*session*/, const Info& /*info*/, int n, int& pset_len,
                          char* pset_name) {
  if (n < 0 || n >= std::ssize(kProcessSets))
    RaiseArgument(MPI_ERR_ARG, "n", "is ", n, ", but there are ", kProcessSets.size(),
                  " process sets");
  if (arg::Length(pset_len, "pset_len") != 0)
    ReturnString(kProcessSets[n], &arg::Out(pset_name, "pset_name"), pset_len);
  pset_len = static_cast<int>(kProcessSets[n].size()) + 1;
}

void Session_get_pset_info(Session& session, std::string_view pset_name, MPI_Info& info) {
  const Ref facts = Make<Info>();
  facts->Set("mpi_size", Cat(ProcessSet(session, pset_name)->size()));
  info = Publish(*facts);
}

void Group_from_session_pset(Session& session, std::string_view pset_name, MPI_Group& newgroup) {
  newgroup = MPI_GROUP_NULL;
  newgroup = Publish(*ProcessSet(session, pset_name));
}

void Comm_create_from_group(Group& group, std::string_view stringtag, const Info& info,
                            ErrorHandler& errhandler, MPI_Comm& newcomm) {
  if (group.size() == 0) return;
  const Ref comm = OfOwnGroup(group, stringtag, errhandler);
  comm->hints.Adopt(info);
  newcomm = Publish(*comm);
}

void Intercomm_create_from_groups(Group& local_group, int local_leader, Group& remote_group,
                                  int remote_leader, std::string_view stringtag, const Info& info,
                                  ErrorHandler& errhandler, MPI_Comm& newintercomm) {
  if (local_group.size() == 0 || remote_group.size() == 0) return;
  arg::Member(local_leader, "local_leader", local_group);
  const Ref inter =
      coll::Bridge(*OfOwnGroup(local_group, stringtag, errhandler), local_leader, [&] {
        constexpr int kLeadersTag = 1;
        return coll::LeaderLine{
            remote_group.Process(arg::Member(remote_leader, "remote_leader", remote_group)),
            coll::ContextOfTag(stringtag), kLeadersTag};
      });
  inter->hints.Adopt(info);
  newintercomm = Publish(*inter);
}

void Session_create_errhandler(MPI_Session_errhandler_function* session_errhandler_fn,
                               MPI_Errhandler& errhandler) {
  errhandler = Publish(*Make<ErrorHandler>(
      ObjectKind::kSession, &arg::Out(session_errhandler_fn, "session_errhandler_fn")));
}

void Session_set_errhandler(Session& session, ErrorHandler& errhandler) {
  session.set_error_handler(errhandler);
}

void Session_get_errhandler(Session& session, MPI_Errhandler& errhandler) {
  errhandler = Publish(session.error_handler());
}

void Session_call_errhandler(Session& session, int errorcode) {
  HandleError(&session, {errorcode, "the program raised an error"});
}

}  // namespace limpid::api

#include "mpi/api/dynamic_processes.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>

#include "base/library_lock.h"
#include "mpi/api/arguments.h"
#include "mpi/api/communicators.h"
#include "mpi/coll/internal.h"
#include "mpi/dynamic/names.h"
#include "mpi/dynamic/ports.h"
#include "mpi/dynamic/spawn.h"
#include "mpi/object/user_strings.h"

namespace limpid::api {

using namespace mpi;

namespace {

dynamic::Ports& ThePorts() { return runtime().service<dynamic::Ports>(); }

int64_t ConnectTimeout(const Info& info) {
  const std::string* given = info.Find("timeout");
  if (given == nullptr) return runtime().parameters.Size(Parameter::kConnectTimeout);
  const int64_t seconds = ParseInteger(Trim(*given)).value_or(-1);
  if (seconds < 0 || seconds > INT_MAX)
    Raise(MPI_ERR_INFO_VALUE, "timeout is '", *given, "', not a number of seconds");
  return seconds;
}

void SpawnJob(FunctionRef<SpawnRequest()> describe, int root, Communicator& comm,
              MPI_Comm& intercomm, int* errcodes) {
  const Ref children = coll::Bridge(comm, root, [&] {
    const SpawnRequest request = describe();
    int* code = errcodes;
    for (const SpawnRequest::Program& program : request.programs) {
      if (code != MPI_ERRCODES_IGNORE) code = std::fill_n(code, program.ranks, MPI_ERR_SPAWN);
    }
    return dynamic::Spawn(request);
  });
  if (errcodes != MPI_ERRCODES_IGNORE) std::fill_n(errcodes, children->peers().size(), MPI_SUCCESS);
  intercomm = Publish(*children);
}

using PortField = std::array<char, MPI_MAX_PORT_NAME>;

// Leaves the socket as it was, blocking or not, with nothing of ours in it.
PortField SwapOverSocket(int socket, const PortField& ours) {
  PortField theirs{};
  const Unlocked unlocked;
  for (const bool sends : {true, false}) {
    for (size_t done = 0; done < ours.size();) {
      pollfd ready{socket, static_cast<short>(sends ? POLLOUT : POLLIN), 0};
      poll(&ready, 1, -1);
      const ssize_t moved = sends ? send(socket, &ours[done], ours.size() - done, MSG_NOSIGNAL)
                                  : recv(socket, &theirs[done], theirs.size() - done, 0);
      if (moved > 0) done += moved;
      if (moved == 0 || (moved < 0 && errno != EINTR && errno != EAGAIN))
        RaiseArgument(MPI_ERR_ARG, "fd", "cannot be used: ",
                      moved == 0 ? "the other side closed it" : std::strerror(errno));
    }
  }
  theirs.back() = '\0';
  return theirs;
}

}  // namespace

void Open_port(const Info& /*info*/, char* port_name) {
  ReturnString(ThePorts().Open(), port_name, MPI_MAX_PORT_NAME);
}

void Close_port(std::string_view port_name) { ThePorts().Close(port_name); }

void Comm_accept(const char* port_name, MPI_Info /*info*/, int root, Communicator& comm,
                 MPI_Comm& newcomm) {
  newcomm = Publish(*coll::Bridge(
      comm, root, [&] { return ThePorts().Accept(arg::String(port_name, "port_name")); }));
}

void Comm_connect(const char* port_name, MPI_Info info, int root, Communicator& comm,
                  MPI_Comm& newcomm) {
  newcomm = Publish(*coll::Bridge(comm, root, [&] {
    return ThePorts().Connect(arg::String(port_name, "port_name"),
                              ConnectTimeout(arg::Hints(info, "info")));
  }));
}

void Comm_join(int fd, MPI_Comm& intercomm) {
  arg::Length(fd, "fd");
  PortField ours{};
  Open_port(Info::Empty(), ours.data());
  const PortField theirs = SwapOverSocket(fd, ours);
  const Ref self =
      Make<Communicator>(*Group::Of({runtime().job.rank()}), Communicator::FreshContext());
  if (const auto* model = Find<Communicator>(MPI_COMM_SELF))
    self->set_error_handler(model->error_handler());
  intercomm = Publish(*coll::Bridge(*self, 0, [&] {
    return ours < theirs ? ThePorts().Accept(ours.data()) : ThePorts().Connect(theirs.data(), 0);
  }));
  Close_port(ours.data());
}

void Comm_disconnect(MPI_Comm& comm) {
  auto& object = Resolve<Communicator>(comm, "comm");
  if (object.is_predefined())
    RaiseArgument(MPI_ERR_COMM, "comm", "is predefined, and cannot be disconnected");
  // Waiting here also moves the buffered and freed sends that the others still need.
  coll::Synchronize(object);
  Comm_free(comm);
}

void Comm_spawn(const char* command, char** argv, int maxprocs, MPI_Info info, int root,
                Communicator& comm, MPI_Comm& intercomm, int* errcodes) {
  const auto describe = [&] {
    return SpawnRequest{
        {dynamic::DescribeProgram(arg::String(command, "command"), argv,
                                  arg::Value(maxprocs, "maxprocs"), arg::Hints(info, "info"))}};
  };
  SpawnJob(describe, root, comm, intercomm, errcodes);
}

void Comm_spawn_multiple(int count, char** commands, char*** argvs, const int* maxprocs,
                         const MPI_Info* infos, int root, Communicator& comm, MPI_Comm& intercomm,
                         int* errcodes) {
  const auto describe = [&] {
    if (arg::Value(count, "count") < 1)
      RaiseArgument(MPI_ERR_ARG, "count", "is ", count, ", but must be positive");
    const auto names = arg::Array(commands, "array_of_commands", count);
    const auto sizes = arg::Array(maxprocs, "array_of_maxprocs", count);
    const auto hints = arg::Array(infos, "array_of_info", count);
    SpawnRequest request;
    for (int i = 0; i < count; ++i) {
      request.programs.push_back(dynamic::DescribeProgram(
          arg::String(names[i], "array_of_commands"), argvs == MPI_ARGVS_NULL ? nullptr : argvs[i],
          sizes[i], arg::Hints(hints[i], "array_of_info")));
    }
    return request;
  };
  SpawnJob(describe, root, comm, intercomm, errcodes);
}

void Comm_get_parent(MPI_Comm& parent) {
  const Communicator* found = dynamic::Parent();
  parent = found == nullptr ? MPI_COMM_NULL : HandleOf(*found);
}

void Publish_name(std::string_view service_name, const Info& /*info*/, std::string_view port_name) {
  dynamic::PublishName(service_name, port_name);
}

void Unpublish_name(std::string_view service_name, const Info& /*info*/,
                    std::string_view port_name) {
  dynamic::UnpublishName(service_name, port_name);
}

void Lookup_name(std::string_view service_name, const Info& /*info*/, char* port_name) {
  ReturnString(dynamic::LookUpName(service_name), port_name, MPI_MAX_PORT_NAME);
}

}  // namespace limpid::api

#pragma once

#include <optional>

#include "mpi/coll/launch.h"
#include "mpi/coll/schedule.h"
#include "mpi/p2p/request.h"

namespace limpid::mpi {

// A user's collective call, in any of its forms. The body checks its arguments first, so that a
// rejected call leaves the ranks in step; then it makes one of these, writes the schedule, and
// calls Run.
class Collective : Pinned {
 public:
  Collective(const Launch& launch, Communicator& comm, const Team& team);
  Collective(const Launch& launch, Communicator& comm, const CollectiveArguments& arguments = {})
      : Collective(launch, comm, comm.NextCollective(arguments)) {}

  Schedule& operator*() const { return *schedule_; }
  Schedule* operator->() const { return schedule_; }

  void Run();

 private:
  const Launch launch_;
  std::optional<Schedule> blocking_;
  Ref<Request> request_;
  Schedule* schedule_;
};

// Raises MPI_ERR_BUFFER, if the program takes errors, for a send and a receive buffer that start at
// one address. Otherwise the call goes on as if in place, and the debug build reports it.
void RejectAlias(const ConstBuffer& sent, const ConstBuffer& received, const Communicator& comm);

}  // namespace limpid::mpi

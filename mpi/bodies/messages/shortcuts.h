#pragma once

#include <span>

#include "mpi/p2p/plain_receive.h"

// The commonest cases of the busiest calls, inlined into the optimized build's entry points. Each
// has the arguments of its body, and returns false, having done nothing, to leave the call to that.
namespace limpid::shortcut {

// With nothing to lend, a small send needs neither a transfer nor a request.
[[gnu::always_inline]] inline bool Send(const mpi::ConstBuffer& buf, int dest, int tag,
                                        const mpi::Communicator& comm) {
  if (dest == MPI_PROC_NULL) return false;
  mpi::Runtime& state = mpi::runtime();
  state.PollNowAndThen();
  return state.sender.TrySendEagerly(comm.peers().Process(dest), comm.Outgoing(tag), buf);
}

[[gnu::always_inline]] inline bool Isend(const mpi::ConstBuffer& buf, int dest, int tag,
                                         const mpi::Communicator& comm, MPI_Request& request) {
  if (!Send(buf, dest, tag, comm)) return false;
  request = mpi::Request::Finished();
  return true;
}

inline constexpr auto& Rsend = Send;
inline constexpr auto& Irsend = Isend;

[[gnu::always_inline]] inline bool Irecv(const mpi::Buffer& buf, int source, int tag,
                                         mpi::Communicator& comm, MPI_Request& request) {
  if (source == MPI_PROC_NULL) return false;
  request = mpi::PlainReceive::Post(buf, source, tag, comm);
  return true;
}

// These are for the requests that those above make.
bool Wait(MPI_Request& request, MPI_Status* status);
bool Waitall(std::span<MPI_Request> requests, MPI_Status* statuses);
bool Waitany(std::span<MPI_Request> requests, int& index, MPI_Status* status);
bool Testall(std::span<MPI_Request> requests, int& flag, MPI_Status* statuses);
bool Test(MPI_Request& request, int& flag, MPI_Status* status);

}  // namespace limpid::shortcut

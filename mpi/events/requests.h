#pragma once

#include <mpi.h>

#include <span>

#include "base/event.h"

namespace limpid::mpi {
class Request;
namespace pml {
struct Send;
}
}  // namespace limpid::mpi

// The calls of the Wait and Test families.
namespace limpid::mpi::events {

// The call may complete these.
inline constinit Event<std::span<const MPI_Request>> requests_awaited;

// It is to complete any one of several. A listener may set the index of the only one that will do.
inline constinit Event<std::span<const MPI_Request>, int&> choosing_request;
inline constinit Event<std::span<const MPI_Request>, int> request_chosen;

// From now on, a wait for it needs nobody else.
inline constinit Event<pml::Send&> send_cancelling;

// After its delivery.
inline constinit Event<const Request&> request_completed;

}  // namespace limpid::mpi::events

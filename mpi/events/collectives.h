#pragma once

#include <mpi.h>

#include <span>

#include "mpi/events/messages.h"

namespace limpid::mpi {

class Buffer;
class Communicator;
class Schedule;

// What all ranks of a collective call must agree on, besides the call itself.
struct CollectiveArguments {
  int root = MPI_UNDEFINED;
  const char* operation = "";         // Its name; static.
  std::span<const Buffer> data = {};  // What each rank gives or gets; empty if ranks may differ.
  int assertions = 0;
};

}  // namespace limpid::mpi

namespace limpid::mpi::events {

// Also for the library's own collectives within a call.
inline constinit Event<const Communicator&, const CollectiveArguments&> collective_called;

// That of a nonblocking or persistent call of the user's, before any run.
inline constinit Event<Schedule&> schedule_deferred;

// One run of a schedule, in this order. The buffers are as for `sending`.
inline constinit Event<Schedule&> run_starting;
inline constinit Event<std::span<const ConstBuffer>> run_has_outputs;  // Several.
inline constinit Event<Schedule&> run_has_undefined_input;
inline constinit Event<Schedule&, pml::Send&, const ConstBuffer&> run_sending;
inline constinit Event<Schedule&, pml::Receive&, const ConstBuffer&> run_posting;
inline constinit Event<const pml::Receive&, Error&> run_got_wrong_size;
inline constinit Event<Schedule&, const pml::Receive&> run_received;
inline constinit Event<Schedule&, bool> run_delivered;  // With whether any output is undefined.

}  // namespace limpid::mpi::events

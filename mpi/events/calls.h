#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/bytes.h"
#include "base/event.h"
#include "base/function_ref.h"

namespace limpid {
struct WaitState;
namespace foreign {
struct Argument;
}
}  // namespace limpid

namespace limpid::mpi {
class ConstBuffer;
class Datatype;
class Error;
class Op;
class Runtime;
}  // namespace limpid::mpi

// The life of the library, and what any call may come to.
namespace limpid::mpi::events {

// Before any fragment is received.
inline constinit Event<Runtime&> runtime_created;
// With the first of the world and the sessions, and with the last, while its handles still exist.
inline constinit Event<> library_started;
inline constinit Event<> library_stopping;
inline constinit Event<> exiting_while_running;
// The process is about to end the job, or to say that it is done.
inline constinit Event<> leaving_job;

// Around each call, with the library lock. One that needs MPI to be running is also admitted.
inline constinit Event<> call_entered;
inline constinit Event<> call_admitted;
inline constinit Event<> call_left;

// Arguments, by their names. They are valid as far as the library can tell.
inline constinit Event<const ConstBuffer&, const char*> buffer_named;
inline constinit Event<ConstBytes, const char*> array_read;
// Those of a call through mpif.h or the module mpi. A listener may set ierror to null.
inline constinit Event<std::span<const foreign::Argument>, int*&> fortran_called;

// An operation is about to write this buffer of the user's.
inline constinit Event<const ConstBuffer&> output_given;
// A predefined one, with the predefined type to which it is applied.
inline constinit Event<const Op&, const Datatype&> operation_chosen;
inline constinit Event<int> predefined_attribute_read;

// Unless a listener reports the cause of the job's end, the library prints it, and the addendum.
struct Obituary {
  bool is_reported = false;
  std::string addendum;
};
inline constinit Event<const Error&, Obituary&> error_is_fatal;
inline constinit Event<int, Obituary&> aborting;  // With the code of MPI_Abort.

// Several times a second, with the time of the first, and a function that says what it is for.
inline constinit Event<int64_t, FunctionRef<void(WaitState&)>> wait_lasts;
// A test or a probe has found nothing. The function says what it was for.
inline constinit Event<FunctionRef<void(WaitState&)>> poll_failed;

// Data goes to a process that is not under Memcheck. Undefined bytes are reported now, unless a
// listener clears the flag.
inline constinit Event<bool&> definedness_ends;

// The user's buffer has undefined bytes. With its packed form, less the padding of long doubles.
inline constinit Event<const ConstBuffer&, ConstBytes> writing_to_file;

// The inputs and outputs of one operation. A listener sets the flag if they overlap.
inline constinit Event<std::span<const ConstBuffer>, std::span<const ConstBuffer>, bool&>
    buffers_given;

// The call moves all of the first buffer into the second. Each has its role.
inline constinit Event<const ConstBuffer&, const char*, const ConstBuffer&, const char*>
    buffers_paired;

}  // namespace limpid::mpi::events

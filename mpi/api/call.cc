#include "mpi/api/call.h"

#include <cstdio>
#include <new>

#include "diag/debug/reporter.h"
#include "diag/symbolizer.h"
#include "memchecker/shadow.h"
#include "mpi/comm/communicator.h"
#include "mpi/object/error_codes.h"

namespace limpid::mpi {
namespace {

// From CaptureError to Fail, between which the library lock stays held.
std::unique_ptr<Error> captured;

// The standard names MPI_COMM_SELF. Programs from before MPI 4.0 set only MPI_COMM_WORLD's handler.
ErrorScope* ScopeOfErrorsWithoutObject() {
  auto* self = Find<Communicator>(MPI_COMM_SELF);
  return self == nullptr || self->was_handler_set() ? self : Find<Communicator>(MPI_COMM_WORLD);
}

void RememberCause(int code, std::string_view cause) {
  error_codes::RememberCause(code, Cat(current_call.function, ": ", cause));
}

[[noreturn]] void AbortWithReport(const Error& error) {
  std::fflush(nullptr);
  events::Obituary obituary;
  events::error_is_fatal(error, obituary);
  if (!obituary.is_reported) {
    Symbolizer symbolizer;
    PrintDiagnostic(Cat("limpid: error on ", Job::DescribeThisProcess(), " in ",
                        current_call.function, ": ", Printable(error.what()), "\n  ",
                        error_codes::Describe(error.code()), "\n",
                        DescribeStack(UserFrames(), symbolizer), obituary.addendum));
  }
  AbortJob(error_codes::ClassOf(error.code()).value_or(error.code()));
}

}  // namespace

void Call::TakeForeignSite() { current_call = foreign::current->site; }

void Call::Lock() {
  const bool has_conflicts = memchecker::Watching() && memchecker::StopWatchingThread();
  // A handler of a crash may call MPI_Abort from within the library.
  if (!LibraryLock::is_held()) LibraryLock::Acquire();
  LibraryLock::NoteCaller();
  events::call_entered();
  if (has_conflicts) memchecker::conflicts_wait();
}

void Call::Leave() {
  if (foreign::current != nullptr && foreign::current->sections != nullptr) DropSectionTypes();
  if (memchecker::Watching()) memchecker::call_ending();
  events::call_left();
  LibraryLock::WakeOtherThreads();
  LibraryLock::Release();
  if (memchecker::Watching()) memchecker::ResumeWatchingThread();
}

void Call::CaptureError() {
  try {
    throw;
  } catch (const Error& error) {
    captured = std::make_unique<Error>(error);
  } catch (const Failure& failure) {
    captured = std::make_unique<Error>(MPI_ERR_OTHER, failure.what());
  } catch (const std::bad_alloc&) {
    captured = std::make_unique<Error>(MPI_ERR_NO_MEM, "out of memory");
  } catch (const std::length_error&) {
    captured = std::make_unique<Error>(MPI_ERR_NO_MEM, "out of memory");
  }
}

int Call::Fail(ErrorScope* scope) {
  const std::unique_ptr<Error> error = std::move(captured);
  if (error->scope() != nullptr) scope = static_cast<ErrorScope*>(error->scope());
  RememberCause(error->code(), error->what());
  return HandleError(scope, *error);
}

int Call::FailAsTool() {
  int code = captured->code();
  if (code < MPI_T_ERR_CANNOT_INIT)
    code = code == MPI_ERR_NO_MEM ? MPI_T_ERR_MEMORY : MPI_T_ERR_INVALID;
  RememberCause(code, std::exchange(captured, nullptr)->what());
  return code;
}

void RaiseNotRunning() {
  Raise(MPI_ERR_OTHER,
        Runtime::instance == nullptr
            ? "MPI_Init has not been called"
            : "MPI_Finalize has been called already, or MPI_Session_finalize on the last session");
}

int HandleError(ErrorScope* scope, const Error& error) {
  if (scope == nullptr) scope = ScopeOfErrorsWithoutObject();
  if (scope == nullptr || scope->error_handler().is_fatal()) AbortWithReport(error);
  return scope->error_handler().Invoke(*scope, error.code());
}

}  // namespace limpid::mpi

namespace limpid::foreign {

bool IsDefined(intptr_t value) {
  return !memchecker::Tracking() || memchecker::IsDefined(BytesOf(value));
}

bool WantsArguments() {
  if constexpr (kChecked) return mpi::Runtime::instance != nullptr && IsGathered();
  return false;
}

void DescribeArguments(std::span<const Argument> arguments, int*& ierror) {
  const mpi::Call call("", nullptr);
  mpi::events::fortran_called(arguments, ierror);
}

int Fail(int error_class, const char* cause) {
  const mpi::Call call("", nullptr);
  mpi::RememberCause(error_class, cause);
  return mpi::HandleError(nullptr, mpi::Error(error_class, cause));
}

}  // namespace limpid::foreign

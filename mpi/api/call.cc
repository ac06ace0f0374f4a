#include "mpi/api/call.h"

#include <cstdio>
#include <new>

#include "mpi/comm/communicator.h"
#include "mpi/object/error_codes.h"

namespace limpid::mpi {
namespace {

constexpr std::string_view kUnsupported = "this version of Limpid does not have this function";

// The standard names MPI_COMM_SELF. Programs from before MPI 4.0 set only MPI_COMM_WORLD's handler.
ErrorScope* ScopeOfErrorsWithoutObject() {
  auto* self = Find<Communicator>(MPI_COMM_SELF);
  return self == nullptr || self->was_handler_set() ? self : Find<Communicator>(MPI_COMM_WORLD);
}

void RememberCause(int code, std::string_view cause) {
  error_codes::RememberCause(code, Cat(current_call.function, ": ", cause));
}

[[noreturn]] void AbortWithReport(int code, std::string_view cause) {
  std::string report = Cat("limpid: error on ", DescribeThisRank(), " in ", current_call.function,
                           ": ", cause, "\n  ", error_codes::Describe(code), "\n");
  const char* lead = "  at ";
  for (const std::string& frame : DescribeUserStack()) {
    report += Cat(std::exchange(lead, "  by "), frame, "\n");
  }
  std::fflush(nullptr);
  PrintDiagnostic(report);
  AbortJob(error_codes::ClassOf(code).value_or(code));
}

}  // namespace

void Call::CaptureError() {
  try {
    throw;
  } catch (const Error& error) {
    error_ = new Error(error);
  } catch (const Failure& failure) {
    error_ = new Error(MPI_ERR_OTHER, failure.what());
  } catch (const std::bad_alloc&) {
    error_ = new Error(MPI_ERR_NO_MEM, "out of memory");
  } catch (const std::length_error&) {
    error_ = new Error(MPI_ERR_NO_MEM, "out of memory");
  }
}

int Call::Fail(ErrorScope* scope) {
  const std::unique_ptr<Error> error(std::exchange(error_, nullptr));
  if (error->scope() != nullptr) scope = static_cast<ErrorScope*>(error->scope());
  RememberCause(error->code(), error->what());
  HandleError(scope, error->code(), error->what());
  return error->code();
}

int Call::Unsupported(ErrorScope* scope) {
  error_ = new Error(MPI_ERR_UNSUPPORTED_OPERATION, std::string(kUnsupported));
  return Fail(scope);
}

int Call::Unsupported() {
  RememberCause(MPI_ERR_UNSUPPORTED_OPERATION, kUnsupported);
  return MPI_ERR_UNSUPPORTED_OPERATION;
}

void RaiseNotRunning() {
  Raise(MPI_ERR_OTHER, Runtime::phase == Runtime::Phase::kNotStarted
                           ? "MPI_Init has not been called"
                           : "MPI_Finalize has been called already");
}

void HandleError(ErrorScope* scope, int code, std::string_view cause) {
  if (scope == nullptr) scope = ScopeOfErrorsWithoutObject();
  if (scope == nullptr || scope->error_handler().is_fatal()) AbortWithReport(code, cause);
  scope->error_handler().Invoke(*scope, code);
}

}  // namespace limpid::mpi

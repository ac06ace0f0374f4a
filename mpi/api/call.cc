#include "mpi/api/call.h"

#include <cstdio>
#include <new>

#include "diag/crash.h"
#include "diag/symbolizer.h"
#include "memchecker/reporting.h"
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

const char* KindOfFinding(int code) {
  if (code == MPI_ERR_RMA_RANGE) return "rma-range";
  if (code == MPI_ERR_RMA_SYNC) return "rma-sync";
  return code == MPI_ERR_TRUNCATE ? "truncation" : "mpi-error";
}

[[maybe_unused]] void ReportAsFinding(const Error& error) {
  Finding finding = error.explanation() != nullptr ? *error.explanation()
                                                   : Finding{KindOfFinding(error.code()), "", {}};
  finding.summary = error.what();
  finding.steps.push_back({"called", memchecker::Here()});
  constexpr size_t kMostFrames = 4;
  const std::vector<CodeAddress> stack = UserStack();
  for (size_t i = 1; i < std::min(stack.size(), kMostFrames); ++i) {
    if (stack[i].module.find("/libc.so") != std::string::npos) break;
    finding.steps.push_back({"from", {memchecker::Here().rank, "", stack[i]}});
  }
  finding.advice = Cat(error_codes::Describe(error.code()), ". The error handler ended the job.");
  memchecker::Report(finding);
}

void Print(const Error& error) {
  std::string report =
      Cat("limpid: error on ", Job::DescribeThisProcess(), " in ", current_call.function, ": ",
          error.what(), "\n  ", error_codes::Describe(error.code()), "\n");
  Symbolizer symbolizer;
  report += DescribeStack(UserStack(), symbolizer);
  if (const Finding* explanation = error.explanation()) {
    const auto& [role, site, detail] = explanation->steps.front();
    report += Cat("  ", role, " on rank ", site.rank, " at ", symbolizer.Resolve(site.code).Brief(),
                  "  ", site.call, "\n");
  }
  PrintDiagnostic(report);
}

[[noreturn]] void AbortWithReport(const Error& error) {
  std::fflush(nullptr);
  bool is_gathered = false;
  if constexpr (kChecked) {
    is_gathered = memchecker::IsGathered();
    if (is_gathered) ReportAsFinding(error);
  }
  if (!is_gathered) Print(error);
  AbortJob(error_codes::ClassOf(error.code()).value_or(error.code()));
}

}  // namespace

void Call::TakeForeignSite() { current_call = foreign::current->site; }

void Call::Lock() { LibraryLock::Acquire(); }

void Call::Leave() {
  if (foreign::current != nullptr && foreign::current->sections != nullptr) DropSectionTypes();
  LibraryLock::WakeOtherThreads();
  LibraryLock::Release();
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

int Fail(int error_class, const char* cause) {
  const mpi::Call call("", nullptr);
  mpi::RememberCause(error_class, cause);
  return mpi::HandleError(nullptr, mpi::Error(error_class, cause));
}

}  // namespace limpid::foreign

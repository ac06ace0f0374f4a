#include "tools/mpiexec/ranks/verdict.h"

#include <sys/wait.h>

#include <algorithm>

#include "base/error.h"
#include "diag/crash.h"
#include "diag/stack_depot.h"
#include "job/fields.h"
#include "job/last_words.h"

namespace limpid::tools {
namespace {

constexpr std::string_view kLoaderPhrase = ": error while loading shared libraries: ";

Verdict KilledBy(int signal) {
  return {128 + signal, Cat("was killed by ", SignalName(signal), "; ", CureForSignal(signal)),
          Kind::kCrash};
}

}  // namespace

bool LastWords::Take(const PmiMessage& message) {
  if (message.command() == kFatalCommand) {
    const std::string cause = PercentDecoded(message.Field("cause"));
    stated_ = {static_cast<int>(message.Number("status").value_or(1)), "failed: " + cause};
    return true;
  }
  if (message.command() != kCrashCommand) return false;
  stated_ = KilledBy(static_cast<int>(message.Number("signal").value_or(0)));
  stated_->stack = StackDepot::Get().Decode(fields::One(message, "stack", 1));
  return true;
}

bool LastWords::TakeLoaderError(std::string_view errors) {
  if (!loader_error_.empty() || errors.find(kLoaderPhrase) == std::string_view::npos ||
      errors.find('\n') + 1 != errors.size())
    return false;
  loader_error_ = errors;
  return true;
}

std::optional<Verdict> LastWords::Judge(int wait_status, PmiServer::Stage stage) const {
  if (stated_) return stated_;
  if (WIFSIGNALED(wait_status)) return KilledBy(WTERMSIG(wait_status));
  const int status = WEXITSTATUS(wait_status);
  if (status != 0 && !loader_error_.empty())
    return Verdict{
        status, Cat("cannot start: ", Trim(loader_error_),
                    "; install that library there, or add its directory with -x LD_LIBRARY_PATH")};
  // A shell turns its child's signal into such a status.
  constexpr int kSignalled = 128;
  if (status > kSignalled && status < kSignalled + SIGSYS) {
    return Verdict{status,
                   Cat("exited with status ", status, ", as a shell does whose program ",
                       KilledBy(status - kSignalled).text),
                   Kind::kCrash};
  }
  if (stage != PmiServer::Stage::kInitialized)
    return status == 0 ? std::nullopt
                       : std::optional(Verdict{status, Cat("exited with status ", status)});
  if (status != 0)
    return Verdict{status, Cat("exited with status ", status, ", without calling MPI_Finalize"),
                   Kind::kMissingFinalize};
  return Verdict{
      1,
      "exited without calling MPI_Finalize; every path out of the program needs that, or MPI_Abort",
      Kind::kMissingFinalize};
}

}  // namespace limpid::tools

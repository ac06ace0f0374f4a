#include "mpi/runtime/runtime.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/launch_protocol.h"
#include "memchecker/reporting.h"

namespace limpid::mpi {

Runtime::Runtime()
    : network(job, parameters),
      progress(network, job, parameters),
      sender(network, parameters, job.size()),
      receiver(network, parameters, job.size()),
      strict_(parameters.IsTrue(Parameter::kStrictDefinedness)) {
  if constexpr (kChecked) {
    memchecker::StartReporting(job);
    checker_->emplace(network, job, parameters);
  }
}

void Runtime::StopServices() {
  while (!services_.empty()) services_.pop_back();
}

void AbortJob(int code) {
  if constexpr (kChecked) memchecker::StopReporting();
  if (Runtime::instance != nullptr) runtime().job.Abort(code);
  std::fflush(nullptr);
  _exit(ExitStatusFor(code));
}

std::string DescribeThisRank() {
  if (Runtime::instance != nullptr) return Cat("rank ", runtime().job.rank());
  const char* rank = std::getenv(launch::kRank);
  return Cat("rank ", rank == nullptr ? "0" : rank);
}

}  // namespace limpid::mpi

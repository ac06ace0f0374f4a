#include "mpi/runtime/runtime.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "memchecker/reporting.h"

namespace limpid::mpi {

Runtime::Runtime(std::span<const Parameters::Assignment> settings)
    : parameters(settings),
      network(job, parameters),
      progress(network, job, parameters),
      sender(network, parameters),
      receiver(network, parameters, sender),
      strict_(parameters.IsTrue(Parameter::kStrictDefinedness)) {
  if constexpr (kChecked) checker_->emplace(network, job, parameters);
}

void Runtime::AddService(std::unique_ptr<Service> service, Service*& shortcut) {
  shortcut = service.get();
  services_.push_back({std::move(service), &shortcut});
}

void Runtime::StopServices() {
  for (; !services_.empty(); services_.pop_back()) *services_.back().shortcut = nullptr;
}

void AbortJob(int code) {
  if constexpr (kChecked) memchecker::StopReporting();
  if (Runtime::instance != nullptr) runtime().job.Abort(code);
  std::fflush(nullptr);
  _exit(ExitStatusFor(code));
}

}  // namespace limpid::mpi

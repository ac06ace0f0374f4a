#include "mpi/runtime/runtime.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/clock.h"

namespace limpid::mpi {

Runtime::Runtime(std::span<const Parameters::Assignment> settings)
    : parameters(settings),
      network(job, parameters),
      progress(network, job, parameters),
      sender(network, parameters),
      receiver(network, parameters, sender),
      strict_(parameters.IsTrue(Parameter::kStrictDefinedness)),
      synchronizes_(parameters.IsTrue(Parameter::kSynchronous)) {
  events::runtime_created(*this);
}

void Runtime::AddService(std::unique_ptr<Service> service, Service*& shortcut) {
  shortcut = service.get();
  services_.push_back({std::move(service), &shortcut});
}

void Runtime::StopServices() {
  for (; !services_.empty(); services_.pop_back()) *services_.back().shortcut = nullptr;
}

void WaitAndAnnounce(FunctionRef<bool()> done, FunctionRef<void(WaitState&)> describe) {
  constexpr int64_t kLeastInterval = 100 * kMillisecond;
  int64_t began = 0;
  int64_t announced = 0;
  runtime().progress.Wait(done, btl::Progress::kNoDeadline, [&] {
    if (Now() - announced < kLeastInterval) return;
    announced = Now();
    if (began == 0) began = announced;
    events::wait_lasts(began, describe);
  });
}

void AbortJob(int code) {
  events::leaving_job();
  if (Runtime::instance != nullptr) runtime().job.Abort(code);
  std::fflush(nullptr);
  _exit(ExitStatusFor(code));
}

}  // namespace limpid::mpi

#pragma once

#include <pthread.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "btl/network.h"
#include "btl/progress.h"
#include "job/job.h"
#include "job/parameters.h"
#include "mpi/check/checker.h"
#include "mpi/pml/receiver.h"
#include "mpi/pml/sender.h"

namespace limpid::mpi {

// State of a higher layer that lives while the library runs. It is destroyed without communicating.
class Service : Pinned {
 public:
  virtual ~Service() = default;
};

// What exists from the first MPI_Init or MPI_Session_init to the end of the process. The library
// runs while the world or a session is open, and rests in between.
class Runtime : Pinned {
 public:
  // Collective over the job.
  explicit Runtime(std::span<const Parameters::Assignment> settings);

  // The one instance of a Service, made on first use.
  template <class T>
  T& service() {
    static Service* only = nullptr;
    if (only == nullptr) AddService(std::make_unique<T>(), only);
    return static_cast<T&>(*only);
  }
  void StopServices();

  // Whether undefined bytes for `process` must be reported here, as it would not report them.
  bool MustSendDefined(int process) {
    return memchecker::Tracking() && (strict_ || !network.TracksDefinedness(process));
  }

  // A rank that only sends must still hear that it has been throttled.
  void PollNowAndThen() {
    constexpr unsigned kCallsPerPoll = 256;
    if (++calls_ % kCallsPerPoll == 0) network.Poll();
  }

  static inline Runtime* instance = nullptr;
  static inline std::atomic<bool> is_running{false};

  const Parameters parameters;
  Job job;
  btl::Network network;
  btl::Progress progress;
  pml::Sender sender;
  pml::Receiver receiver;
  pthread_t main_thread = pthread_self();
  int thread_level = MPI_THREAD_SINGLE;  // The highest that was granted.

 private:
  struct RunningService {
    std::unique_ptr<Service> object;
    Service** shortcut;
  };

  void AddService(std::unique_ptr<Service> service, Service*& shortcut);

  [[no_unique_address]] CheckedOnly<std::optional<check::Checker>> checker_;
  const bool strict_;
  unsigned calls_ = 0;
  std::vector<RunningService> services_;
};

inline Runtime& runtime() { return *Runtime::instance; }

// Debug build only.
void WaitAndTellLauncher(FunctionRef<bool()> done, FunctionRef<void(WaitState&)> describe);

// In the debug build, `describe` tells the launcher what a long wait is for. It finds deadlocks
// only among the waits that name whom they need.
template <class Done, class Describe>
void WaitUntil(const Done& done, const Describe& describe) {
  if constexpr (kChecked) {
    if (!done()) WaitAndTellLauncher(done, describe);
  } else {
    runtime().progress.WaitUntil(done);
  }
}

template <class Done>
void WaitUntil(const Done& done) {
  WaitUntil(done, [](WaitState&) {});
}

// Ends the whole job with `code`. Works at any time.
[[noreturn]] void AbortJob(int code);

}  // namespace limpid::mpi

#pragma once

#include <pthread.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "base/annex.h"
#include "btl/network.h"
#include "btl/progress.h"
#include "diag/wait_state.h"
#include "job/job.h"
#include "job/parameters.h"
#include "mpi/events/calls.h"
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
    if (!memchecker::Tracking()) return false;
    bool must = strict_ || !network.TracksDefinedness(process);
    if (must && !strict_) events::definedness_ends(must);
    return must;
  }

  // Whether standard sends and collectives are to be synchronous.
  bool synchronizes() const { return kChecked && synchronizes_; }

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
  [[no_unique_address]] CheckedOnly<Annex> annex;

 private:
  struct RunningService {
    std::unique_ptr<Service> object;
    Service** shortcut;
  };

  void AddService(std::unique_ptr<Service> service, Service*& shortcut);

  const bool strict_;
  const bool synchronizes_;
  unsigned calls_ = 0;
  std::vector<RunningService> services_;
};

inline Runtime& runtime() { return *Runtime::instance; }

void WaitAndAnnounce(FunctionRef<bool()> done, FunctionRef<void(WaitState&)> describe);

// In the debug build, `describe` says what a long wait is for. Deadlocks are found
// only among the waits that name whom they need.
template <class Done, class Describe>
void WaitUntil(const Done& done, const Describe& describe) {
  if constexpr (kChecked) {
    if (!done()) WaitAndAnnounce(done, describe);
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

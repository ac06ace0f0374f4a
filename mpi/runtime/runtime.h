#pragma once

#include <pthread.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "base/job.h"
#include "base/parameters.h"
#include "btl/network.h"
#include "btl/progress.h"
#include "mpi/check/checker.h"
#include "mpi/pml/receiver.h"
#include "mpi/pml/sender.h"

namespace limpid::mpi {

// State of a higher layer that lives until MPI_Finalize. It is destroyed, without communicating,
// once every rank has got there.
class Service : Pinned {
 public:
  virtual ~Service() = default;
};

// What exists from MPI_Init to MPI_Finalize.
class Runtime : Pinned {
 public:
  enum class Phase : uint8_t { kNotStarted, kRunning, kFinalized };

  // Collective over the job.
  Runtime();

  // The one instance of a Service, made on first use.
  template <class T>
  T& service() {
    static T* const only = AddService(std::make_unique<T>());
    return *only;
  }
  void StopServices();

  // Whether undefined bytes for `rank` must be reported here, as that rank would not report them.
  bool MustSendDefined(int rank) const {
    return memchecker::Tracking() && (strict_ || !network.TracksDefinedness(rank));
  }

  // A rank that only sends must still hear that it has been throttled.
  void PollNowAndThen() {
    constexpr unsigned kCallsPerPoll = 256;
    if (++calls_ % kCallsPerPoll == 0) network.Poll();
  }

  static inline std::atomic<Phase> phase{Phase::kNotStarted};
  static inline Runtime* instance = nullptr;

  const Parameters parameters;
  Job job;
  btl::Network network;
  btl::Progress progress;
  pml::Sender sender;
  pml::Receiver receiver;
  const pthread_t main_thread = pthread_self();
  int thread_level = MPI_THREAD_SINGLE;

 private:
  template <class T>
  T* AddService(std::unique_ptr<T> service) {
    return static_cast<T*>(services_.emplace_back(std::move(service)).get());
  }

  [[no_unique_address]] CheckedOnly<std::optional<check::Checker>> checker_;
  const bool strict_;
  unsigned calls_ = 0;
  std::vector<std::unique_ptr<Service>> services_;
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

// "rank 3", also before MPI_Init and after MPI_Finalize.
std::string DescribeThisRank();

}  // namespace limpid::mpi

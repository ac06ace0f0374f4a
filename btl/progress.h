#pragma once

#include <pthread.h>

#include <cstdint>
#include <optional>

#include "base/function_ref.h"
#include "btl/network.h"

namespace limpid::btl {

// Keeps the network moving: while a caller waits, and from a helper thread in between.
class Progress : Pinned {
 public:
  static constexpr int64_t kNoDeadline = INT64_MAX;

  Progress(Network& network, const Job& job, const Parameters& parameters);
  ~Progress();

  // Polls until `done()`: spinning, then yielding, then asleep. Whoever makes `done()` true other
  // than by a fragment must ring this rank's doorbell. Drops the library lock while it is idle.
  template <class Done>
  void WaitUntil(const Done& done) {
    if (!done()) Wait(done, kNoDeadline);
  }

  // The same, but gives up, and returns false, once Now() has passed `deadline`. In a long wait
  // it calls `still_waiting` before each sleep, right after `done()` was false.
  bool Wait(FunctionRef<bool()> done, int64_t deadline, FunctionRef<void()> still_waiting = [] {});

  // From now on, several threads may call at once.
  void AdmitThreads();

  // For calls that a program may spin on. Polls, and now and then gives up a crowded core.
  void PollPolitely();

  // From now on, urgent fragments are handled even while the program is outside the library.
  void StartHelper();
  void StopHelper();
  bool has_helper() const { return helper_.has_value(); }

 private:
  void Sleep(Doorbell::Ticket ticket, bool first_time, int64_t deadline);
  void HandOverToHelper();
  void RunHelper();

  Network& network_;
  const Job& job_;
  sm::Node::Post& post_;
  int spins_ = 0;
  int yields_ = 0;
  int idle_polls_ = 0;
  std::optional<pthread_t> helper_;
  bool stopping_ = false;
  int waiting_threads_ = 0;
};

}  // namespace limpid::btl

#pragma once

#include <cstdint>
#include <optional>

#include "base/background_thread.h"
#include "base/function_ref.h"
#include "base/library_lock.h"
#include "btl/network.h"
#include "btl/sm/assist_request.h"

namespace limpid::btl {

// Work that fragments make possible, but that may call the user, and so is done by neither a
// listener nor the helper thread.
class Task {
 public:
  // May drop the library lock, and may be called when there is nothing to do.
  virtual void Advance() = 0;

 protected:
  ~Task() = default;

 private:
  friend class Progress;
  Link<Task> ready_link_{this};
};

// Keeps the network moving: while a caller waits, and from a helper thread in between.
class Progress : Pinned {
 public:
  static constexpr int64_t kNoDeadline = INT64_MAX;

  // For a scope in which the caller polls, or soon will: peers leave the helper thread asleep.
  class Attendance : Pinned {
   public:
    explicit Attendance(Progress& progress) : progress_(progress) {
      if (progress.attendants_++ == 0 && progress.helper_)
        progress.slot_.attended.store(true, std::memory_order_relaxed);
    }
    ~Attendance() {
      if (--progress_.attendants_ == 0 && progress_.helper_) progress_.HandOverToHelper();
    }

   private:
    Progress& progress_;
  };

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

  // The next thread that waits or tests advances the task.
  void Resume(Task& task) {
    if (!task.ready_link_.is_linked()) ready_.PushBack(task.ready_link_);
  }

  // Returns whether anything happened.
  bool Poll() {
    const bool moved = network_.Poll() != 0;
    return ready_.empty() ? moved : AdvanceTasks();
  }

  // Does what another rank of the host has asked for. Returns whether there was anything.
  bool Assist() { return sm::AssistRequest::Serve(network_.node(), slot_.mailbox); }

  // From now on, several threads may call at once.
  void AdmitThreads();

  // For calls that a program may spin on. Polls, and now and then gives up a crowded core.
  void PollPolitely();

  // The same, for calls that need no progress themselves and take less time than a poll.
  void PollPolitelyNowAndThen() {
    if (--calls_until_poll_ <= 0) PollPolitely();
  }

  // From now on, urgent fragments are handled even while the program is outside the library.
  void StartHelper();
  void StopHelper();

 private:
  bool AdvanceTasks();
  void KeepApart();
  bool TryToYield();
  // Spinning holds the library lock.
  int Spins() const {
    return has_threads_ && (waiting_threads_ > 1 || LibraryLock::is_disputed()) ? 0 : spins_;
  }
  void Sleep(Doorbell::Ticket ticket, bool first_time, int64_t deadline);
  void HandOverToHelper();
  void RunHelper();

  Network& network_;
  const Job& job_;
  sm::Node::RankSlot& slot_;
  sm::ProcessorClaim processor_;  // Only of a rank that spins.
  int spins_ = 0;
  int yields_ = 0;
  int persistence_ = 1;  // Multiplies the yields.
  bool has_threads_ = false;
  int64_t switches_ = 0;
  int idle_polls_ = 0;
  int calls_until_poll_ = 0;
  unsigned yields_so_far_ = 0;
  int64_t slow_yield_ = 0;
  int64_t typical_yield_ = 0;
  int64_t no_yielding_until_ = 0;
  List<Task> ready_;
  std::optional<BackgroundThread> helper_;
  bool stopping_ = false;
  int waiting_threads_ = 0;
  int attendants_ = 0;
};

}  // namespace limpid::btl

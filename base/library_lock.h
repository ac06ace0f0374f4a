#pragma once

#include <atomic>

#include "base/futex.h"
#include "base/pinned.h"

namespace limpid {

// The one lock over all of the library's state. It costs a branch while only one thread may call.
class LibraryLock {
 public:
  // The caller is inside the library, alone, and holds the lock afterwards.
  static void Enable() {
    enabled_.store(true, std::memory_order_relaxed);
    if (!held_) Acquire();
  }
  static void Disable() { enabled_.store(false, std::memory_order_relaxed); }
  static bool enabled() { return enabled_.load(std::memory_order_relaxed); }

  static bool is_held() { return held_; }

  static void Acquire() {
    if (!enabled()) return;
    mutex_.lock();
    held_ = true;
  }

  static void Release() {
    if (!held_) return;
    held_ = false;
    mutex_.unlock();
  }

  // Where threads sleep, if several may call. One thread's work may end another's wait.
  static void set_waiters_bell(Doorbell* bell) { waiters_bell_ = bell; }
  static void WakeOtherThreads() {
    if (held_ && waiters_bell_ != nullptr) waiters_bell_->Ring();
  }

 private:
  static inline Doorbell* waiters_bell_ = nullptr;
  static inline std::atomic<bool> enabled_{true};
  static inline Mutex mutex_;
  [[gnu::tls_model("initial-exec")]] static inline thread_local bool held_ = false;
};

// Steps out of the library for a scope: to sleep, or to run a callback of the user's.
class Unlocked : Pinned {
 public:
  Unlocked() { LibraryLock::Release(); }
  ~Unlocked() { LibraryLock::Acquire(); }
};

}  // namespace limpid

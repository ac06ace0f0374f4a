#pragma once

#include <atomic>
#include <ext/atomicity.h>
#include <utility>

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
  static void Disable() {
    enabled_.store(false, std::memory_order_relaxed);
    last_disabler_.store(&held_, std::memory_order_relaxed);
  }
  static bool enabled() { return enabled_.load(std::memory_order_relaxed); }

  static bool is_held() { return held_; }
  // Whether the caller holds it, or is the thread that has done away with it.
  static bool is_callers() {
    return held_ || (!enabled() && last_disabler_.load(std::memory_order_relaxed) == &held_);
  }

  static void Acquire() {
    if (!enabled()) return;
    __gnu_cxx::__is_single_threaded() ? mutex_.LockAlone() : mutex_.lock();
    held_ = true;
  }

  static void Release() {
    if (!held_) return;
    held_ = false;
    __gnu_cxx::__is_single_threaded() ? mutex_.UnlockAlone() : mutex_.unlock();
  }

  // At the start of each call, under the lock.
  static void NoteCaller() {
    constexpr int kMemory = 256;
    if (std::exchange(last_caller_, &held_) != &held_) {
      calls_until_alone_ = kMemory;
    } else if (calls_until_alone_ != 0) {
      --calls_until_alone_;
    }
  }
  // Whether several threads have called lately, or one waits for the lock.
  static bool is_disputed() { return calls_until_alone_ != 0 || mutex_.is_wanted(); }

  // Where threads sleep, if several may call. One thread's work may end another's wait.
  static void set_waiters_bell(Doorbell* bell) { waiters_bell_ = bell; }
  static void WakeOtherThreads() {
    if (held_ && waiters_bell_ != nullptr) waiters_bell_->Ring();
  }

 private:
  static inline Doorbell* waiters_bell_ = nullptr;
  static inline std::atomic<bool> enabled_{true};
  static inline std::atomic<const void*> last_disabler_{nullptr};
  static inline Mutex mutex_;
  static inline const void* last_caller_ = nullptr;
  static inline int calls_until_alone_ = 0;
  [[gnu::tls_model("initial-exec")]] static inline thread_local bool held_ = false;
};

// Steps out of the library for a scope: to sleep, or to run a callback of the user's.
class Unlocked : Pinned {
 public:
  Unlocked() { LibraryLock::Release(); }
  ~Unlocked() { LibraryLock::Acquire(); }
};

}  // namespace limpid

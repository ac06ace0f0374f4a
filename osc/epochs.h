#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "osc/access.h"
#include "osc/target_lock.h"

namespace limpid::osc {

// The epochs that this rank has open on a window. Each step raises MPI_ERR_RMA_SYNC, and changes
// nothing, if the standard does not allow it now. It does not communicate.
class Epochs {
 public:
  struct Lock {
    LockType type;
    bool is_taken;  // False under MPI_MODE_NOCHECK.
  };

  explicit Epochs(int ranks) : locks_(ranks) {}

  void NoteAccess(int target);

  // How the open epoch protects an access to `target`.
  Annotation::Mode ModeFor(int target) const;

  void Fence(bool opens_epoch);
  uint32_t opened() const { return opened_; }
  std::string Describe() const;
  uint32_t fences() const { return fences_; }
  bool has_fenced_accesses() const { return access_ == Access::kFence; }

  void Start(const std::vector<int>& targets);
  std::span<const int> Complete();  // Returns the targets, until the next Start.
  void Post();
  void RequireExposed() const;
  void EndExposure() { exposed_ = false; }

  void OpenLock(int target, Lock lock) {
    if (!MayLock(target)) RefuseLock(target);
    access_ = Access::kLocks;
    ++opened_;
    locks_[target] = lock;
    ++lock_count_;
  }
  Lock CloseLock(int target) {
    const std::optional<Lock> lock = locks_[target];
    if (!lock) RefuseUnlock(target);
    locks_[target].reset();
    if (--lock_count_ == 0) access_ = Access::kNone;
    return *lock;
  }
  void OpenLockAll(Lock lock);
  Lock CloseLockAll();
  void RequireLocked(int target) const;
  void RequireAnyLock() const;

  void RequireAllClosed() const;

  bool is_passive() const { return access_ >= Access::kLocks; }
  bool MayLock(int target) const {
    return access_ <= Access::kAfterFence || (access_ == Access::kLocks && !locks_[target]);
  }
  bool IsLocked(int target) const { return locks_[target] || access_ == Access::kLockAll; }
  bool HasTakenLock(int target) const { return locks_[target].value_or(Lock{}).is_taken; }
  // If so, NoteAccess has nothing to do.
  bool IsAccessing(int target) const { return IsLocked(target) || access_ == Access::kFence; }

 private:
  enum class Access : uint8_t {
    kNone,
    kAfterFence,  // Becomes a fence epoch with the first operation; until then another may open.
    kFence,
    kStart,
    kLocks,
    kLockAll,
  };

  [[noreturn]] void RefuseLock(int target) const;
  [[noreturn]] static void RefuseUnlock(int target);
  void RequireNoAccessEpoch() const;
  void RequireNotExposed() const;

  Access access_ = Access::kNone;
  uint32_t fences_ = 0;
  uint32_t opened_ = 0;  // Access epochs so far.
  bool exposed_ = false;
  std::vector<int> started_;  // Sorted.
  std::vector<std::optional<Lock>> locks_;
  int lock_count_ = 0;
  Lock lock_on_all_{};
};

}  // namespace limpid::osc

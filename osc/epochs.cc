#include "osc/epochs.h"

#include <algorithm>
#include <array>

#include "mpi/object/error.h"

namespace limpid::osc {
namespace {

template <class... Pieces>
[[noreturn]] void Refuse(const Pieces&... pieces) {
  mpi::Raise(MPI_ERR_RMA_SYNC, pieces...);
}

}  // namespace

void Epochs::NoteAccess(int target) {
  switch (access_) {
    case Access::kNone:
      Refuse("no access epoch is open; call MPI_Win_fence, MPI_Win_start or MPI_Win_lock first");
    case Access::kAfterFence:
      access_ = Access::kFence;
      break;
    case Access::kStart:
      if (!std::ranges::binary_search(started_, target)) {
        Refuse("rank ", target, " is not in the group of MPI_Win_start");
      }
      break;
    case Access::kLocks:
      RequireLocked(target);
      break;
    case Access::kFence:
    case Access::kLockAll:
      break;
  }
}

Annotation::Mode Epochs::ModeFor(int target) const {
  if (access_ != Access::kLocks && access_ != Access::kLockAll) return Annotation::Mode::kActive;
  return locks_[target].value_or(lock_on_all_).is_taken ? Annotation::Mode::kLocked
                                                        : Annotation::Mode::kUnchecked;
}

void Epochs::Fence(bool opens_epoch) {
  if (access_ != Access::kFence) RequireNoAccessEpoch();
  RequireNotExposed();
  ++fences_;
  if (opens_epoch) ++opened_;
  access_ = opens_epoch ? Access::kAfterFence : Access::kNone;
}

void Epochs::Start(const std::vector<int>& targets) {
  RequireNoAccessEpoch();
  access_ = Access::kStart;
  ++opened_;
  started_ = targets;
  std::ranges::sort(started_);
}

std::span<const int> Epochs::Complete() {
  if (access_ != Access::kStart) Refuse("no epoch of MPI_Win_start is open");
  access_ = Access::kNone;
  return started_;
}

void Epochs::Post() {
  RequireNotExposed();
  if (access_ == Access::kFence) RequireNoAccessEpoch();
  exposed_ = true;
}

void Epochs::RequireExposed() const {
  if (!exposed_) Refuse("no epoch of MPI_Win_post is open");
}

void Epochs::RefuseLock(int target) const {
  if (access_ != Access::kLocks) RequireNoAccessEpoch();
  Refuse("this rank has already locked rank ", target);
}

void Epochs::RefuseUnlock(int target) {
  Refuse("this rank has not locked rank ", target, " with MPI_Win_lock");
}

void Epochs::OpenLockAll(Lock lock) {
  RequireNoAccessEpoch();
  access_ = Access::kLockAll;
  ++opened_;
  lock_on_all_ = lock;
}

Epochs::Lock Epochs::CloseLockAll() {
  if (access_ != Access::kLockAll) Refuse("no epoch of MPI_Win_lock_all is open");
  access_ = Access::kNone;
  return lock_on_all_;
}

std::string Epochs::Describe() const {
  constexpr std::array kOpeners{
      "", "MPI_Win_fence", "MPI_Win_fence", "MPI_Win_start", "MPI_Win_lock", "MPI_Win_lock_all"};
  std::string text = access_ == Access::kNone ? "no access epoch"
                                              : Cat("epoch ", opened_, " of ",
                                                    kOpeners.at(static_cast<size_t>(access_)));
  for (size_t target = 0; target < locks_.size(); ++target) {
    if (const std::optional<Lock>& lock = locks_[target])
      text +=
          Cat(", ", lock->type == LockType::kShared ? "shared" : "exclusive", " on rank ", target);
  }
  return exposed_ ? text + ", exposed by MPI_Win_post" : text;
}

void Epochs::RequireLocked(int target) const {
  if (!IsLocked(target)) Refuse("this rank has not locked rank ", target);
}

void Epochs::RequireAnyLock() const {
  if (access_ != Access::kLockAll && access_ != Access::kLocks)
    Refuse("this rank holds no lock on the window");
}

void Epochs::RequireAllClosed() const {
  RequireNoAccessEpoch();
  RequireNotExposed();
}

void Epochs::RequireNoAccessEpoch() const {
  const auto refuse = [](const char* closer) {
    Refuse("an access epoch is still open; call ", closer, " first");
  };
  if (access_ == Access::kFence) refuse("MPI_Win_fence");
  if (access_ == Access::kStart) refuse("MPI_Win_complete");
  if (access_ == Access::kLocks) refuse("MPI_Win_unlock");
  if (access_ == Access::kLockAll) refuse("MPI_Win_unlock_all");
}

void Epochs::RequireNotExposed() const {
  if (exposed_) Refuse("an exposure epoch is still open; call MPI_Win_wait first");
}

}  // namespace limpid::osc

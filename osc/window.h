#pragma once

#include "mpi/comm/communicator.h"
#include "osc/access_loans.h"
#include "osc/check/window_checker.h"
#include "osc/epochs.h"
#include "osc/signals.h"
#include "osc/window_memory.h"

namespace limpid::osc {

// The passive-target locks that a rank holds on one window, for the search for deadlocks.
struct HeldLocks final : mpi::check::Participant {
  void DescribeLocks(WaitState& state) const override {
    for (const auto& [target, lock] : by_target) state.held_locks.push_back(lock);
  }

  std::map<int, WaitState::Lock> by_target;
};

class Window : public mpi::ErrorScope {
 public:
  using Handle = MPI_Win;
  static mpi::HandleTable handles;

  // Collective over `parent`.
  Window(const WindowSpec& spec, mpi::Communicator& parent);

  mpi::Communicator& comm() const { return *comm_; }  // The window's own.
  int size() const { return size_; }
  RankSpan everyone() const { return {0, size()}; }
  Engine& engine() const { return memory.engine(); }

  // Keeps an access's buffers lent until it is locally complete.
  void Hold(int target, AccessLoans& loans) {
    if constexpr (kChecked) loans_->Hold(target, loans);
  }

  // These wait for the earlier accesses to `targets`, and give their buffers back.
  void CompleteLocally(RankSpan targets);
  void CompleteRemotely(RankSpan targets);

  void AcquireLock(int target, LockType type);
  void ReleaseLock(int target, LockType type);

  // Runs `action` on the target-side checker, if there is one.
  template <class Action>
  void Check(const Action& action) const {
    if constexpr (kChecked) {
      if (WindowChecker* checker = engine().checker()) action(*checker);
    }
  }

  // For the calls of passive epochs, by which others may learn what this rank has done.
  void NotePassiveStep() const;

  // Ends each synchronizing call: from now on this rank's loads see what others have stored.
  void SyncMemory() const;

  // The value of a predefined attribute, if `keyval` is one.
  std::optional<void*> PredefinedAttribute(int keyval);

 private:
  const mpi::Ref<mpi::Communicator> comm_;
  const int size_ = comm_->size();

 public:
  WindowMemory memory;
  Epochs epochs{size()};
  Signals exposure_signals{*comm_};
  mpi::Attributes attributes{*this, mpi::ObjectKind::kWindow};
  mpi::KeyValues hints;

 private:
  void Complete(RankSpan targets, void (Engine::*complete)(RankSpan));

  [[no_unique_address]] CheckedOnly<HeldLocks> held_locks_;

  // Attributes are returned by address.
  MPI_Aint size_attribute_;
  int disp_unit_attribute_;
  int flavor_attribute_;
  int model_attribute_ = MPI_WIN_UNIFIED;

  [[no_unique_address]] CheckedOnly<PendingLoans>
      loans_;  // Goes first, as it may write to `memory`.
};

}  // namespace limpid::osc

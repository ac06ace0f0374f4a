#pragma once

#include "diag/wait_state.h"
#include "memchecker/shared_memory.h"
#include "mpi/comm/communicator.h"
#include "osc/access_loans.h"
#include "osc/epochs.h"
#include "osc/events.h"
#include "osc/signals.h"
#include "osc/window_memory.h"

namespace limpid::osc {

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
  Exposure& exposure() { return memory.exposure(); }

  // Keeps an access's buffers lent until it is locally complete.
  void Hold(int target, AccessLoans& loans, bool anonymous) {
    if constexpr (kChecked) loans_->Hold(target, loans, anonymous);
  }

  // These wait for the earlier accesses to `targets`, and give their buffers back.
  void CompleteLocally(RankSpan targets);
  void CompleteRemotely(RankSpan targets);

  // The ranks of `group` in the window, until the next call.
  const std::vector<int>& RanksOf(const mpi::Group& group);

  void AcquireLock(int target, LockType type);
  void ReleaseLock(int target, LockType type);

  // The same on all ranks.
  WaitState::Lock NameLock(int target, LockType type) const;

  // Ends each synchronizing call: from now on this rank's loads see what others have stored.
  void SyncMemory();

  // The value of a predefined attribute, if `keyval` is one.
  std::optional<void*> PredefinedAttribute(int keyval);

 private:
  const mpi::Ref<mpi::Communicator> comm_;
  const int size_ = comm_->size();

 public:
  WindowMemory memory;
  Epochs epochs{size()};
  Signals exposure_signals{*comm_, memory.signals()};
  Signals access_signals{*comm_, memory.signals()};
  mpi::Attributes attributes{*this, mpi::ObjectKind::kWindow};
  mpi::KeyValues hints;

 private:
  void Complete(RankSpan targets, bool remotely);

  mpi::Ref<const mpi::Group> last_group_;
  std::vector<int> last_ranks_;

  [[no_unique_address]] CheckedOnly<memchecker::SharedMemory> shared_memory_;

  // Attributes are returned by address.
  MPI_Aint size_attribute_;
  int disp_unit_attribute_;
  int flavor_attribute_;
  int model_attribute_ = MPI_WIN_UNIFIED;

  [[no_unique_address]] CheckedOnly<PendingLoans>
      loans_;  // Goes first, as it may write to `memory`.
};

}  // namespace limpid::osc

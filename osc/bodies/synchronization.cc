#include "mpi/api/one_sided.h"
#include "mpi/coll/internal.h"
#include "mpi/runtime/runtime.h"
#include "osc/window.h"

namespace limpid::api {

using namespace mpi;
using osc::LockType;
using osc::RankSpan;
using osc::Signals;
using osc::Window;

namespace {

void RequireOnly(int assertions, int allowed) {
  if ((assertions & ~allowed) != 0) {
    RaiseArgument(MPI_ERR_ASSERT, "assert", "is ", assertions,
                  ", which has a mode that this call does not take");
  }
}

bool MustCheck(int assertions) { return (assertions & MPI_MODE_NOCHECK) == 0; }

// Peers wait for `notify`, so it runs even if a target has rejected an access.
void CompleteAndNotify(Window& win, FunctionRef<void()> notify) {
  try {
    win.CompleteRemotely(win.everyone());
  } catch (const Error&) {
    notify();
    throw;
  }
  notify();
  win.SyncMemory();
}

void Unlock(Window& win, RankSpan targets, osc::Epochs::Lock lock) {
  win.CompleteLocally(targets);  // A result may land in this rank's window, under the same lock.
  osc::events::passive_step(win);
  for (int target = targets.begin; lock.is_taken && target < targets.end; ++target) {
    win.ReleaseLock(target, lock.type);
  }
  win.CompleteRemotely(targets);
  win.SyncMemory();
}

}  // namespace

void Win_fence(int assertions, Window& win) {
  RequireOnly(assertions,
              MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED);
  osc::events::fence_called(win, assertions);
  win.epochs.Fence((assertions & MPI_MODE_NOSUCCEED) == 0);
  osc::events::fence_entered(win, assertions);
  CompleteAndNotify(win, [&] {
    osc::events::fence_meeting(win);
    coll::Synchronize(win.comm(),
                      {.assertions = assertions & (MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED)});
    osc::events::fence_left(win);
  });
}

void Win_post(Group& group, int assertions, Window& win) {
  RequireOnly(assertions, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT);
  const std::vector<int>& origins = win.RanksOf(group);
  win.epochs.Post();
  osc::events::posting(win, assertions);
  win.exposure_signals.Expect(Signals::Kind::kCompleted, origins);
  if (MustCheck(assertions)) win.exposure_signals.Send(Signals::Kind::kPosted, origins);
  win.SyncMemory();
}

void Win_start(Group& group, int assertions, Window& win) {
  RequireOnly(assertions, MPI_MODE_NOCHECK);
  const std::vector<int>& targets = win.RanksOf(group);
  win.epochs.Start(targets);
  Signals& signals = win.access_signals;
  if (MustCheck(assertions)) signals.Expect(Signals::Kind::kPosted, targets);
  signals.Wait("for its targets to call MPI_Win_post");
  win.SyncMemory();
}

void Win_complete(Window& win) {
  const std::span<const int> targets = win.epochs.Complete();
  CompleteAndNotify(win, [&] {
    Signals& signals = win.access_signals;
    signals.Send(Signals::Kind::kCompleted, targets);
    signals.Wait("to tell its targets");
  });
}

void Win_wait(Window& win) {
  win.epochs.RequireExposed();
  osc::events::exposure_awaited(win);
  win.exposure_signals.Wait("for its origins to call MPI_Win_complete");
  osc::events::exposure_ended(win);
  win.epochs.EndExposure();
  win.SyncMemory();
}

void Win_test(Window& win, int& flag) {
  win.epochs.RequireExposed();
  runtime().progress.PollPolitely();
  osc::events::exposure_awaited(win);
  flag = win.exposure_signals.AreDone();
  if (flag != 0) Win_wait(win);
}

void Win_lock(int lock_type, int rank, int assertions, Window& win) {
  if (lock_type != MPI_LOCK_SHARED && lock_type != MPI_LOCK_EXCLUSIVE) {
    RaiseArgument(MPI_ERR_LOCKTYPE, "lock_type",
                  "is neither MPI_LOCK_SHARED nor MPI_LOCK_EXCLUSIVE");
  }
  RequireOnly(assertions, MPI_MODE_NOCHECK);
  if (rank == MPI_PROC_NULL) return;
  const LockType type = lock_type == MPI_LOCK_SHARED ? LockType::kShared : LockType::kExclusive;
  win.epochs.OpenLock(rank, {type, MustCheck(assertions)});
  if (MustCheck(assertions)) win.AcquireLock(rank, type);
  win.SyncMemory();
}

void Win_unlock(int rank, Window& win) {
  if (rank != MPI_PROC_NULL) Unlock(win, RankSpan::Only(rank), win.epochs.CloseLock(rank));
}

void Win_lock_all(int assertions, Window& win) {
  RequireOnly(assertions, MPI_MODE_NOCHECK);
  win.epochs.OpenLockAll({LockType::kShared, MustCheck(assertions)});
  for (int rank = 0; MustCheck(assertions) && rank < win.size(); ++rank)
    win.AcquireLock(rank, LockType::kShared);
  win.SyncMemory();
}

void Win_unlock_all(Window& win) { Unlock(win, win.everyone(), win.epochs.CloseLockAll()); }

void Win_flush(int rank, Window& win) {
  if (rank == MPI_PROC_NULL) return;
  win.epochs.RequireLocked(rank);
  win.CompleteRemotely(RankSpan::Only(rank));
  win.SyncMemory();
}

void Win_flush_all(Window& win) {
  win.epochs.RequireAnyLock();
  win.CompleteRemotely(win.everyone());
  win.SyncMemory();
}

void Win_flush_local(int rank, Window& win) {
  if (rank == MPI_PROC_NULL) return;
  win.epochs.RequireLocked(rank);
  win.CompleteLocally(RankSpan::Only(rank));
  win.SyncMemory();
}

void Win_flush_local_all(Window& win) {
  win.epochs.RequireAnyLock();
  win.CompleteLocally(win.everyone());
  win.SyncMemory();
}

void Win_sync(Window& win) {
  osc::events::passive_step(win);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  win.SyncMemory();
}

}  // namespace limpid::api

#pragma once

#include "mpi/api/vocabulary.h"
#include "mpi/coll/kernel.h"
#include "mpi/runtime/runtime.h"
#include "osc/window.h"

// As mpi/bodies/messages/shortcuts.h: free locks, and contiguous accesses to memory that the direct
// engine has mapped here.
namespace limpid::shortcut {

[[gnu::always_inline]] inline osc::DirectEngine* EngineFor(int rank, const osc::Window& win) {
  return rank == MPI_PROC_NULL ? nullptr : win.memory.direct();
}

// The target's bytes, if they may be accessed and are laid out as those of `local`. Otherwise null.
[[gnu::always_inline]] inline std::byte* MappedTwin(const mpi::ConstBuffer& local, int rank,
                                                    MPI_Aint disp, const osc::Window& win) {
  if (EngineFor(rank, win) == nullptr) return nullptr;
  const osc::WindowMemory::Part& part = win.memory.part(rank);
  mpi::Count offset = 0;
  const bool fits = part.mapped_at != 0 && local.type().is_dense() &&
                    local.type().true_bounds().low == 0 && disp >= 0 &&
                    !__builtin_mul_overflow(disp, part.disp_unit, &offset) &&
                    local.size() <= part.size - offset && win.epochs.IsAccessing(rank);
  return fits ? PointerTo(part.mapped_at + offset) : nullptr;
}

[[gnu::always_inline]] inline bool Put(const mpi::ConstBuffer& origin, int rank, MPI_Aint disp,
                                       mpi::Count count, const mpi::Datatype& type,
                                       const osc::Window& win) {
  std::byte* target = MappedTwin(origin, rank, disp, win);
  if (target == nullptr || &type != &origin.type() || count != origin.count()) return false;
  CopyFewBytes(target, BytesAt(origin.address(), origin.size()));
  return true;
}

[[gnu::always_inline]] inline bool Get(const mpi::Buffer& origin, int rank, MPI_Aint disp,
                                       mpi::Count count, const mpi::Datatype& type,
                                       const osc::Window& win) {
  const std::byte* target = MappedTwin(origin, rank, disp, win);
  if (target == nullptr || &type != &origin.type() || count != origin.count()) return false;
  CopyFewBytes(PointerTo(origin.address()), ConstBytes(target, origin.size()));
  return true;
}

[[gnu::always_inline]] inline bool Fetch_and_op(const mpi::BufferArgument& origin,
                                                const mpi::Buffer& result, int rank, MPI_Aint disp,
                                                const mpi::Op& op, const osc::Window& win) {
  std::byte* target = MappedTwin(result, rank, disp, win);
  const Address operand = AddressOf(origin.address);
  if (target == nullptr || !result.type().is_elementary() || operand <= AddressOf(MPI_IN_PLACE) ||
      operand == result.address()) {
    return false;
  }
  const std::optional<mpi::Kernel> kernel = mpi::Kernel::Find(op.code, result.type().primitive());
  if (!kernel) return false;
  const Bytes memory(target, result.size());
  win.memory.direct()->Atomically(rank, [&] {
    CopyFewBytes(PointerTo(result.address()), memory);
    kernel->Apply(memory, BytesAt(operand, memory.size()), memory);
  });
  return true;
}

[[gnu::always_inline]] inline bool Win_lock(int lock_type, int rank, int assertions,
                                            osc::Window& win) {
  const bool is_shared = lock_type == MPI_LOCK_SHARED;
  const osc::LockType type = is_shared ? osc::LockType::kShared : osc::LockType::kExclusive;
  osc::DirectEngine* engine = EngineFor(rank, win);
  if (engine == nullptr || assertions != 0 || (!is_shared && lock_type != MPI_LOCK_EXCLUSIVE) ||
      !win.epochs.MayLock(rank) || !engine->TryLockAtOnce(rank, type)) {
    return false;
  }
  win.epochs.OpenLock(rank, {type, true});
  return true;
}

// On x86, releasing a lock is a fence too.
[[gnu::always_inline]] inline bool Win_unlock(int rank, osc::Window& win) {
  osc::DirectEngine* engine = EngineFor(rank, win);
  if (engine == nullptr || !win.epochs.HasTakenLock(rank)) return false;
#ifndef __x86_64__
  engine->CompleteRemotely(osc::RankSpan::Only(rank));
#endif
  engine->ReleaseLock(rank, win.epochs.CloseLock(rank).type);
  mpi::runtime().progress.PollPolitelyNowAndThen();
  return true;
}

[[gnu::always_inline]] inline bool Win_flush(int rank, const osc::Window& win) {
  osc::DirectEngine* engine = EngineFor(rank, win);
  if (engine == nullptr || !win.epochs.IsLocked(rank)) return false;
  engine->CompleteRemotely(osc::RankSpan::Only(rank));
  mpi::runtime().progress.PollPolitelyNowAndThen();
  return true;
}

}  // namespace limpid::shortcut

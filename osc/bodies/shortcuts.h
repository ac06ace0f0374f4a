#pragma once

#include "mpi/api/vocabulary.h"
#include "mpi/coll/kernel.h"
#include "mpi/runtime/runtime.h"
#include "osc/window.h"

// As mpi/bodies/messages/shortcuts.h: free locks, and contiguous accesses of the direct engine.
namespace limpid::shortcut {

[[gnu::always_inline]] inline osc::DirectEngine* EngineFor(int rank, const osc::Window& win) {
  return rank == MPI_PROC_NULL ? nullptr : win.memory.direct();
}

// For a target that is laid out as `local`. It ignores an address that the effect does not use.
[[gnu::always_inline]] inline bool TryAccess(osc::Effect effect, const mpi::ConstBuffer& local,
                                             Address operand, Address result, int rank,
                                             MPI_Aint disp, osc::Window& win) {
  osc::DirectEngine* engine = EngineFor(rank, win);
  if (engine == nullptr) return false;
  const osc::WindowMemory::Part& part = win.memory.part(rank);
  mpi::Count offset = 0;
  if (!local.type().is_dense() || local.type().true_bounds().low != 0 || local.size() == 0 ||
      disp < 0 || __builtin_mul_overflow(disp, part.disp_unit, &offset) ||
      local.size() > part.size - offset) {
    return false;
  }
  if (!win.epochs.IsAccessing(rank)) win.epochs.NoteAccess(rank);
  return engine->TryIssue(effect, rank, offset, local.count() == 1, local.size(),
                          PointerTo(operand), PointerTo(result));
}

[[gnu::always_inline]] inline bool TryAccumulate(const mpi::ConstBuffer& local, Address operand,
                                                 Address result, const mpi::Op& op, int rank,
                                                 MPI_Aint disp, osc::Window& win) {
  const mpi::Primitive primitive = local.type().primitive();
  const bool is_valid = op.code == mpi::OpCode::kNoOp
                            ? result != 0
                            : operand > AddressOf(MPI_IN_PLACE) && operand != result &&
                                  (op.code == mpi::OpCode::kReplace ||
                                   mpi::Kernel::Find(op.code, primitive) != nullptr);
  return is_valid && local.type().is_elementary() && local.size() <= mpi::Count{osc::kMaxChunk} &&
         TryAccess({osc::Effect::Kind::kAccumulate, op.code, primitive, result != 0}, local,
                   operand, result != 0 ? result : operand, rank, disp, win);
}

[[gnu::always_inline]] inline bool Put(const mpi::ConstBuffer& origin, int rank, MPI_Aint disp,
                                       mpi::Count count, const mpi::Datatype& type,
                                       osc::Window& win) {
  return &type == &origin.type() && count == origin.count() &&
         TryAccess({.kind = osc::Effect::Kind::kPut}, origin, origin.address(), origin.address(),
                   rank, disp, win);
}

[[gnu::always_inline]] inline bool Get(const mpi::Buffer& origin, int rank, MPI_Aint disp,
                                       mpi::Count count, const mpi::Datatype& type,
                                       osc::Window& win) {
  return &type == &origin.type() && count == origin.count() &&
         TryAccess({.kind = osc::Effect::Kind::kGet, .fetches = 1}, origin, origin.address(),
                   origin.address(), rank, disp, win);
}

[[gnu::always_inline]] inline bool Accumulate(const mpi::ConstBuffer& origin, int rank,
                                              MPI_Aint disp, mpi::Count count,
                                              const mpi::Datatype& type, const mpi::Op& op,
                                              osc::Window& win) {
  return &type == &origin.type() && count == origin.count() &&
         TryAccumulate(origin, origin.address(), 0, op, rank, disp, win);
}

[[gnu::always_inline]] inline bool Get_accumulate(const mpi::BufferArgument& origin,
                                                  const mpi::Buffer& result, int rank,
                                                  MPI_Aint disp, mpi::Count count,
                                                  const mpi::Datatype& type, const mpi::Op& op,
                                                  osc::Window& win) {
  const bool origin_fits =
      op.code == mpi::OpCode::kNoOp ||
      (origin.count == count && mpi::Find<mpi::Datatype>(origin.datatype) == &type);
  return origin_fits && &type == &result.type() && count == result.count() &&
         TryAccumulate(result, AddressOf(origin.address), result.address(), op, rank, disp, win);
}

[[gnu::always_inline]] inline bool Fetch_and_op(const mpi::BufferArgument& origin,
                                                const mpi::Buffer& result, int rank, MPI_Aint disp,
                                                const mpi::Op& op, osc::Window& win) {
  return TryAccumulate(result, AddressOf(origin.address), result.address(), op, rank, disp, win);
}

[[gnu::always_inline]] inline bool Compare_and_swap(const mpi::ConstBuffer& origin,
                                                    const mpi::ConstBuffer& compare,
                                                    const mpi::Buffer& result, int rank,
                                                    MPI_Aint disp, osc::Window& win) {
  const mpi::Primitive primitive = result.type().primitive();
  if (primitive == mpi::Primitive::kOpaque || primitive >= mpi::Primitive::kFloat) return false;
  std::array<std::byte, 2 * sizeof(__int128)> operand;
  CopyFewBytes(operand.data(), origin.Span());
  CopyFewBytes(operand.data() + origin.size(), compare.Span());
  return TryAccess(
      {.kind = osc::Effect::Kind::kCompareAndSwap, .primitive = primitive, .fetches = 1}, result,
      AddressOf(operand.data()), result.address(), rank, disp, win);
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
  engine->RaiseIfUnreached();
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

[[gnu::always_inline]] inline bool Win_flush_local(int rank, const osc::Window& win) {
  osc::DirectEngine* engine = EngineFor(rank, win);
  if (engine == nullptr || !win.epochs.IsLocked(rank)) return false;
  engine->CompleteLocally(osc::RankSpan::Only(rank));
  mpi::runtime().progress.PollPolitelyNowAndThen();
  return true;
}

}  // namespace limpid::shortcut

#pragma once

#include <cstdint>
#include <string_view>

#include "osc/access.h"
#include "osc/target_lock.h"

namespace limpid::osc {

// Ranks of a window, from `begin` up to `end`.
struct RankSpan {
  static RankSpan Only(int rank) { return {rank, rank + 1}; }

  int begin;
  int end;
};

// Moves a window's data and runs its locks. The window has checked epochs and arguments, and lent
// the buffers. All ranks of a window have the same kind of engine.
class Engine : Pinned {
 public:
  // Names the point at which an access is locally complete.
  using Ticket = uint64_t;

  virtual ~Engine() = default;

  virtual std::string_view name() const = 0;

  // The operand has been read when this returns; the result may be written later. Accumulates from
  // one origin to one target apply in order.
  virtual Ticket Issue(const Access& access) = 0;

  // Sends off what Issue has held back, without waiting.
  virtual void Push(RankSpan /*targets*/) {}
  virtual bool IsLocallyComplete(int /*target*/, Ticket /*ticket*/) const { return true; }

  // These wait for all earlier accesses. Only the second raises the errors that targets found.
  virtual void CompleteLocally(RankSpan /*targets*/) {}
  virtual void CompleteRemotely(RankSpan targets) = 0;

  virtual void RequestLock(int target, LockType type) = 0;
  virtual bool IsLockGranted(int target) = 0;
  virtual void InsistOnLock(int target) = 0;

  // Takes effect after all earlier accesses, and by the end of the next CompleteRemotely.
  virtual void ReleaseLock(int target, LockType type) = 0;

  // Only where the target applies the accesses, and only in the debug build: `note` reaches it in
  // order with them. With `confirms`, the next completion waits for that.
  virtual void SendNote(int /*target*/, ConstBytes /*note*/, bool /*confirms*/) {}

  // This rank has attached memory to its dynamic window, or detached some.
  virtual void NoteAttached(Regions::Region /*region*/) {}
  virtual void NoteDetached(Address /*start*/) {}
};

[[noreturn]] inline void RaiseNotAttached(int target) {
  mpi::Raise(MPI_ERR_RMA_RANGE, "an operation reaches memory that rank ", target,
             " has not attached to the window");
}

}  // namespace limpid::osc

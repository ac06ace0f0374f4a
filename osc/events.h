#pragma once

#include "base/event.h"
#include "osc/engine.h"
#include "osc/exposure.h"

namespace limpid::osc {
class Window;
}

// What windows announce. Listeners keep their state in the annex of the window's Exposure.
namespace limpid::osc::events {

// Before any access can arrive.
inline constinit Event<Exposure&> exposure_opened;
// On all ranks, so a listener may communicate.
inline constinit Event<Window&> window_created;
inline constinit Event<Window&> window_freeing;
// Memory of the user's own, from MPI_Win_create or MPI_Win_attach.
inline constinit Event<Window&, ConstBytes> memory_attached;
inline constinit Event<Window&, Address> memory_detaching;

// At the origin, under every engine.
inline constinit Event<Window&, const mpi::ConstBuffer&> operand_given;  // The user's own.
inline constinit Event<Window&, Access&> access_issuing;
inline constinit Event<Window&, const Access&> access_issued;
inline constinit Event<> result_delivered;
// With the target's process, and the access's mark.
inline constinit Event<int, uint32_t> undefined_result_delivered;
// The flag says whether the accesses to these ranks are to be complete remotely too.
inline constinit Event<Window&, RankSpan, bool> accesses_completing;
inline constinit Event<Window&, int> lock_requesting;
inline constinit Event<Window&, int, LockType> lock_acquired;
inline constinit Event<Window&, int, LockType> lock_releasing;
// MPI_Win_sync, or the end of a passive epoch.
inline constinit Event<Window&> passive_step;

// The stages of a fence, the first two with its assertions.
inline constinit Event<Window&, int> fence_called;   // Its epoch has not changed yet.
inline constinit Event<Window&, int> fence_entered;  // The call is valid.
inline constinit Event<Window&> fence_meeting;       // This rank's accesses are complete.
inline constinit Event<Window&> fence_left;

inline constinit Event<Window&, int> posting;  // With the assertions.
inline constinit Event<Window&> exposure_awaited;
inline constinit Event<Window&> exposure_ended;

// At the target, from progress.
struct Origin {
  Exposure& exposure;
  int process;
  FunctionRef<void(ConstBytes)> send_note;  // It arrives before the next reply or grant.
};

// A piece of an access.
struct Arrival {
  Origin origin;
  Effect effect;
  Annotation annotation;
  const mpi::ConstBuffer& memory;  // Of the whole access.
  Count offset;                    // These two count its packed bytes.
  Count size;
  ConstBytes operand;
  bool is_refused = false;  // A listener's to set. Then it is not applied.
};

inline constinit Event<Arrival&> access_arrived;
inline constinit Event<const Arrival&> access_applied;
// A listener may set the flag to hold the request back. It is announced again after each other.
inline constinit Event<const Origin&, LockType, bool&> lock_requested;
inline constinit Event<const Origin&, LockType> lock_granted;
inline constinit Event<const Origin&, LockType> lock_returned;
// What Engine::SendNote was given, in order with the accesses; and what `send_note` was.
inline constinit Event<const Origin&, ConstBytes> origin_note_arrived;
inline constinit Event<ConstBytes> target_note_arrived;

}  // namespace limpid::osc::events

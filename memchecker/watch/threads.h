#pragma once

#include "memchecker/watch/call_stack.h"
#include "memchecker/watch/lanes.h"

// Which strand each thread runs.
namespace limpid::watch {

struct Thread {
  struct Interrupted {
    Lane* lane;
    uintptr_t key;  // Of the section that runs above it; 0 for a task.
  };

  bool is_watched() const { return lane != nullptr && !is_ignored; }

  Lane* lane = nullptr;
  bool is_ignored = false;
  bool defers = false;
  unsigned system_call = 0;  // The latest.
  CallStack calls;
  std::vector<Interrupted> interrupted;
};

inline Thread* running = nullptr;
// The top of its innermost frame. Only a return past that concerns it.
inline uintptr_t innermost_slot = UINTPTR_MAX;

// From the second strand on, all of memory is watched.
inline bool has_strands = false;

// What the scheduler has learned while it made tasks. Their maker has not waited for that.
struct Deferred {
  Clock clock;
  uint64_t count = 0;
};

void TrackThreads();

// Makes it the running one: others may have run during its system call.
void Resume(unsigned thread);

// Gives the running thread a lane if it lacks one.
void AdoptRunningThread();

// The running strand follows these times, at once or when the scheduler next loads.
void Learn(std::span<const Time> times);

// As in Request.
void Fork(uintptr_t key, uintptr_t value);
uintptr_t BeginTask(uintptr_t key);
void EndTask();
void EndSection(uintptr_t key);
void NextSection(uintptr_t key, bool has_one);

}  // namespace limpid::watch

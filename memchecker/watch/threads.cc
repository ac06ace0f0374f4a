#include "memchecker/watch/threads.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "memchecker/watch/core.h"
#include "memchecker/watch/pages.h"

namespace limpid::watch {
namespace {

struct Birth {
  Clock clock;
  uintptr_t value;
};
using Births = std::unordered_map<uintptr_t, Birth>;

Thread& ThreadOf(ThreadId id) {
  static Thread** all = nullptr;
  if (all == nullptr)
    all = static_cast<Thread**>(VG_(calloc)("limpid", VG_N_THREADS, sizeof(Thread*)));
  if (all[id] == nullptr) all[id] = new Thread();
  return *all[id];
}

void NoteStrand() {
  if (!std::exchange(has_strands, true)) WatchAllPages();
}

// What the running thread has had on its stack below `top` is dead, or private to the thread.
void ForgetStack(uintptr_t top) {
  constexpr uintptr_t kLeafFrame = 4096;
  const uintptr_t lowest = std::min(running->calls.TakeLowest(), top) - kLeafFrame;
  if (top - lowest <= VG_(thread_get_stack_size)(VG_(get_running_tid)()))
    Forget({lowest, top - lowest});
}

void Begin(const Clock& birth, uintptr_t key) {
  running->interrupted.push_back({running->lane, key});
  if (running->lane != nullptr) running->lane = &The<Lanes>().Take(birth);
}

// The scheduler's own synchronization carries the end on from the thread.
void End() {
  Lane* const ended = std::exchange(running->lane, running->interrupted.back().lane);
  running->interrupted.pop_back();
  if (ended == nullptr) return;
  if (running->lane == nullptr) {  // It got its lane meanwhile.
    running->lane = ended;
    return;
  }
  --ended->strands;
  Learn(ended->Release().times());
}

void OnCreate(ThreadId parent_id, ThreadId child_id) {
  Thread& child = ThreadOf(child_id) = {};
  if (parent_id == VG_INVALID_THREADID) return;
  const Thread& parent = ThreadOf(parent_id);
  child.is_ignored = parent.is_ignored;
  if (!parent.is_watched()) return;
  child.lane = &The<Lanes>().Take(parent.lane->Release());
  NoteStrand();
}

// The stack may have been another thread's.
void OnFirstInstruction(ThreadId id) {
  const uintptr_t size = VG_(thread_get_stack_size)(id);
  if (ThreadOf(id).lane != nullptr) Forget({VG_(thread_get_stack_max)(id) + 1 - size, size});
}

void OnRun(ThreadId id, ULong /*blocks*/) {
  Resume(id);
  if (!running->is_ignored) AdoptRunningThread();
}

void OnExit(ThreadId id) {
  if (Lane* lane = std::exchange(ThreadOf(id).lane, nullptr)) --lane->strands;
}

}  // namespace

void TrackThreads() {
  VG_(track_pre_thread_ll_create)(OnCreate);
  VG_(track_pre_thread_first_insn)(OnFirstInstruction);
  VG_(track_start_client_code)(OnRun);
  VG_(track_pre_thread_ll_exit)(OnExit);
}

void Resume(unsigned thread) {
  running = &ThreadOf(thread);
  innermost_slot = running->calls.SlotOf(0);
}

// One that has slept since before the start follows all that has happened.
void AdoptRunningThread() {
  auto& lanes = The<Lanes>();
  if (running->lane != nullptr || lanes.most == 0) return;
  if (!lanes.all.empty()) NoteStrand();
  for (Lane* lane : lanes.all) lane->Release();
  running->lane = &lanes.Take(lanes.Joined());
}

void Learn(std::span<const Time> times) {
  if (!running->defers) {
    running->lane->Acquire(times);
  } else if (auto& deferred = The<Deferred>(); !deferred.clock.Knows(times)) {
    deferred.clock.Merge(times);
    ++deferred.count;
  }
}

void Fork(uintptr_t key, uintptr_t value) {
  The<Births>()[key] = {running->lane != nullptr ? running->lane->Release() : Clock(), value};
  if (running->lane != nullptr) NoteStrand();
}

uintptr_t BeginTask(uintptr_t key) {
  const Birth birth = std::move(The<Births>()[key]);
  The<Births>().erase(key);
  ForgetStack(VG_(get_SP)(VG_(get_running_tid)()));
  Begin(birth.clock, 0);
  return birth.value;
}

void EndTask() {
  End();
  ForgetStack(VG_(get_SP)(VG_(get_running_tid)()));
}

void EndSection(uintptr_t key) {
  if (!running->interrupted.empty() && running->interrupted.back().key == key) {
    End();
  } else {
    Fork(key, 0);
  }
}

// Sections share the frame of the function that has them.
void NextSection(uintptr_t key, bool has_one) {
  if (!has_one) {
    The<Births>().erase(key);
    return;
  }
  ForgetStack(running->calls.SlotOf(1));
  Begin(The<Births>()[key].clock, key);
}

}  // namespace limpid::watch

// The tool's entry points: Valgrind's events, and the program's requests.

#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <utility>

#include "memchecker/watch/conflicts.h"
#include "memchecker/watch/instrument.h"
#include "memchecker/watch/pages.h"
#include "memchecker/watch/threads.h"

namespace limpid::watch {
namespace {

template <class T>
T* As(UWord word) {
  return reinterpret_cast<T*>(word);
}

// A thread without a lane acts for all.
size_t ReadClock(Time* times, bool of_all) {
  Clock joined;
  if (of_all || running->lane == nullptr) {
    for (Lane* lane : The<Lanes>().all) joined.Merge(lane->Release().times());
    joined.Merge(Signalled().times());
  } else {
    joined = running->lane->Release();
  }
  return std::ranges::copy(joined.times(), times).out - times;
}

void MergeClock(std::span<const Time> times, bool is_news) {
  for (Lane* lane : The<Lanes>().all) {
    if (running->lane != nullptr && running->lane != lane) continue;
    lane->Acquire(times);
    if (!is_news) continue;
    lane->Release();
    lane->last_news = The<Lanes>().counter;
  }
}

Lane& OwnLane() { return running->lane != nullptr ? *running->lane : *The<Lanes>().all.front(); }

UWord Answer(Request request, UWord first, UWord second, UWord third) {
  switch (request) {
    case Request::kIsPresent:
      return 1;
    case Request::kStart:
      The<Lanes>().first = first;
      The<Lanes>().stride = second;
      The<Lanes>().most = third;
      AdoptRunningThread();
      break;
    case Request::kIgnore:
      running->is_ignored = first != 0;
      AdoptRunningThread();
      return HasConflicts() ? 1 : 0;
    case Request::kReadClock:
      return ReadClock(As<Time>(first), second != 0);
    case Request::kMergeClock:
    case Request::kMergeNews:
      MergeClock({As<const Time>(first), second}, request == Request::kMergeNews);
      break;
    case Request::kTick:
      *As<Moment>(first) = OwnLane().Tick();
      break;
    case Request::kOwnIndex:
      return OwnLane().index();
    case Request::kNoteContact:
      NoteContact();
      break;
    case Request::kWatch:
      Watch({first, second}, As<SharedShadow>(third));
      break;
    case Request::kUnwatch:
      Unwatch({first, second});
      break;
    case Request::kOpenEnding:
      return reinterpret_cast<UWord>(new Ending());
    case Request::kCloseEnding:
      CloseEnding(first, {static_cast<uint32_t>(second), static_cast<Time>(third)});
      break;
    case Request::kDeclare:
      Declare(*As<Declaration>(first));
      break;
    case Request::kAccess:
      DeclareAccess(*As<Declaration>(first));
      break;
    case Request::kNextConflict:
      return TakeConflict(*As<Conflict>(first)) ? 1 : 0;
    case Request::kReadFrames:
      return ReadFrames(*As<Site>(first), {As<uintptr_t>(second), third});
    case Request::kTakeLimits:
      return std::exchange(The<Lanes>().limits, 0);
    case Request::kForget:
      Forget({first, second});
      break;
    case Request::kFork:
      Fork(first, second);
      break;
    case Request::kBeginTask:
      return BeginTask(first);
    case Request::kEndTask:
      EndTask();
      break;
    case Request::kEndSection:
      EndSection(first);
      break;
    case Request::kNextSection:
      NextSection(first, second != 0);
      break;
    case Request::kDefer:
      return std::exchange(running->defers, first != 0) ? 1 : 0;
  }
  return 0;
}

// Memcheck's requests get no answer, as natively.
Bool OnRequest(ThreadId thread, UWord* words, UWord* result) {
  if (!VG_IS_TOOL_USERREQ('L', 'W', words[0])) return False;
  Resume(thread);
  *result = Answer(static_cast<Request>(words[0]), words[1], words[2], words[3]);
  return True;
}

void OnKernelAccess(CorePart part, ThreadId thread, Addr start, SizeT size, uint8_t traits) {
  constexpr SizeT kLargest = SizeT{1} << 32;  // More is a mistake, which the kernel will refuse.
  if (part != Vg_CoreSysCall || size > kLargest) return;
  Resume(thread);
  // Valgrind takes it for a store, which would hide the one that the thread has waited for.
  if (running->system_call == SYS_futex) return;
  OnAccess(start, size, {NumberOfInstruction(VG_(get_IP)(thread) - 1), 0, traits, 0});
}

void BeforeSystemCall(ThreadId thread, UInt number, UWord* arguments, UInt /*count*/) {
  const auto is = [&](std::initializer_list<UInt> numbers) {
    return std::ranges::count(numbers, number) != 0;
  };
  Resume(thread);
  running->system_call = number;
  if (running->is_ignored) {  // A library's files can order processes too.
    if (is({SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev})) NoteContact();
  } else if (number == SYS_shmat || (number == SYS_mmap && (arguments[3] & MAP_SHARED) != 0)) {
    NoteContact(true);
  } else if (!is({SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime, SYS_gettimeofday,
                  SYS_sched_yield, SYS_futex, SYS_brk, SYS_mmap, SYS_munmap, SYS_mprotect,
                  SYS_madvise, SYS_getpid, SYS_gettid, SYS_getrandom, SYS_rt_sigprocmask}) &&
             (!is({SYS_write, SYS_fstat, SYS_newfstatat, SYS_ioctl}) ||
              (arguments[0] != 1 && arguments[0] != 2))) {
    NoteContact();
  }
}

void Describe() {
  VG_(details_name)("limpid");
  VG_(details_description)("conflicts between a program's accesses and a library's claims");
  VG_(details_copyright_author)("Part of Limpid. Linked with Valgrind's core, which is GPL.");
  VG_(details_bug_reports_to)("Limpid's developers");
  VG_(details_avg_translation_sizeB)(400);
  VG_(basic_tool_funcs)(
      [] {
        // Then each call, return and branch ends its block.
        VG_(clo_vex_control).guest_chase = False;
        VG_(clo_vex_control).iropt_unroll_thresh = 0;
      },
      [](VgCallbackClosure*, IRSB* block, const VexGuestLayout* layout, const VexGuestExtents*,
         const VexArchInfo*, IRType, IRType) { return Instrument(*block, *layout); },
      [](Int) {});
  VG_(needs_xml_output)();
  VG_(needs_client_requests)(OnRequest);
  VG_(needs_syscall_wrapper)(BeforeSystemCall, [](ThreadId, UInt, UWord*, UInt, SysRes) {});
  VG_(track_pre_mem_read)([](CorePart part, ThreadId thread, const HChar*, Addr start, SizeT size) {
    OnKernelAccess(part, thread, start, size, 0);
  });
  VG_(track_post_mem_write)([](CorePart part, ThreadId thread, Addr start, SizeT size) {
    OnKernelAccess(part, thread, start, size, Access::kStore);
  });
  VG_(track_die_mem_munmap)([](Addr start, SizeT size) { Forget({start, size}); });
  TrackThreads();
}

}  // namespace
}  // namespace limpid::watch

extern "C" {
VG_DETERMINE_INTERFACE_VERSION(limpid::watch::Describe)
}

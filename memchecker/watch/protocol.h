#pragma once

#include <valgrind/valgrind.h>

#include <cstddef>
#include <cstdint>

// What a program says to Limpid's Valgrind tool, which finds conflicts between the program's own
// accesses and the claims that a library declares. Natively and under other tools, a request gives
// 0.
//
// A strand is a thread, or a section or task of OpenMP. Each runs in a lane, which has a vector
// clock. The clock also has entries of other processes, which mean nothing to the tool.
namespace limpid::watch {

using Time = uint32_t;
inline constexpr Time kPending = UINT32_MAX;
inline constexpr uint32_t kMostLanes = 64;
inline constexpr uint32_t kClockSize = 512;

struct Moment {
  uint32_t index;  // In a clock.
  Time time;
};

struct Range {
  uintptr_t start;
  size_t size;
};

// An instruction with its callers. Only the process that has made it can ask for its frames.
struct Site {
  bool operator==(const Site&) const = default;

  uint32_t callers;  // For a kDeclared access, the library's own id of its stack.
  uint32_t instruction;
};

// Of the bytes in one aligned word.
struct Access {
  enum Trait : uint8_t {
    kStore = 1,
    kAtomic = 2,
    kVector = 4,
    kTested = 8,     // The loaded value decides a branch.
    kAwaited = 16,   // It decides whether a loop goes on.
    kRepeated = 32,  // The same load has read these bytes since the last kMergeNews.
    kDeclared = 64,  // The library made it on the program's behalf.
  };

  bool Has(uint8_t any) const { return (traits & any) != 0; }
  // Whether a load looks like one that waits for a write.
  bool IsPoll(bool of_atomic_write) const {
    return !Has(kStore | kDeclared) &&
           (Has(kAtomic | kAwaited | kRepeated) || (of_atomic_write && Has(kTested)));
  }

  Time time;
  uint16_t index;
  uint8_t traits;
  uint8_t bytes;  // A bit for each; 0 in an empty slot.
  Site site;
};

// A use of memory that lasts, or that is another process's.
struct Claim {
  enum Trait : uint32_t {  // NOLINT(performance-enum-size): the type of `traits`.
    kWrites = 1,
    kOwn = 2,       // This process makes it.
    kSignals = 4,   // A load that meets it has learned all that its maker knew.
    kObserves = 8,  // It ends the signalling claims that it meets.
    kAtomic = 16,
    kGaps = 32,  // The tool only hands these back.
    kPassive = 64,
  };

  bool operator==(const Claim&) const = default;
  bool Has(uint32_t any) const { return (traits & any) != 0; }

  uint32_t traits;
  int32_t maker;
  uint32_t stack;
};

struct Declaration {
  Claim claim;
  const Range* ranges;
  size_t range_count;
  const Time* clock;  // When it began. Null for the calling strand's.
  size_t clock_size;
  uintptr_t ending;  // From kOpenEnding. 0 if it ends at once, by the calling strand.
};

struct Conflict {
  Access access;
  Claim claim;  // The other side, unless that is `peer`.
  Access peer;  // An earlier access of another process's to shared memory, if it has bytes.
  uintptr_t address;
  bool access_came_first;
  bool was_pending;               // The claim, at the time of the access.
  bool is_ordered_but_for_lanes;  // It would be none if each process had one thread.
  bool had_contact;               // Between the two, this process dealt with the outside.
};

// For memory that several processes map. It is zero at first, and kShadowFactor times that
// memory's size follows.
struct alignas(4096) SharedShadow {
  Time clock[kClockSize];  // All that its processes have published.
  uint32_t locks[512];
};
inline constexpr size_t kShadowFactor = 8;

enum Limit : uint8_t {
  kLanesWereShared = 1,
  kHistoryWasDropped = 2,
  kTimeRanOut = 4,
};

enum class Request : uint32_t {
  kIsPresent = VG_USERREQ_TOOL_BASE('L', 'W'),
  kStart,   // (first index, stride, lanes): this process's entries of a clock.
  kIgnore,  // (flag): this thread, and those that it starts meanwhile. Gives whether any conflict
            // waits.
  kReadClock,   // (times, flag for the join of all lanes and signals). Gives the size.
  kMergeClock,  // (times, size)
  kMergeNews,   // The same, for a message.
  kTick,        // (Moment*): a new event of the calling strand.
  kOwnIndex,
  kNoteContact,
  kWatch,         // (start, size, SharedShadow* or null): keep the accesses for claims to come.
  kUnwatch,       // (start, size)
  kOpenEnding,    // Gives what claims share that will end together.
  kCloseEnding,   // (ending, index, time). The time 0 withdraws them.
  kDeclare,       // (Declaration*)
  kAccess,        // (Declaration*), of which only the ranges, kWrites and the stack count.
  kNextConflict,  // (Conflict*). Gives whether there was one.
  kReadFrames,    // (Site*, addresses, capacity): innermost first. Gives their number.
  kTakeLimits,

  // For the wrappers.
  kForget,     // (start, size): the memory is to be used anew.
  kFork,       // (key, value): a strand will begin with the caller's present clock.
  kBeginTask,  // (key). Gives the value.
  kEndTask,
  kEndSection,   // (key): ends the one that runs, or else forks for all of them.
  kNextSection,  // (key, flag for whether there is one)
  kDefer,        // (flag): what this thread learns counts only at the scheduler's next load.
};

inline uintptr_t Ask(Request request, uintptr_t first = 0, uintptr_t second = 0,
                     uintptr_t third = 0) {
  return VALGRIND_DO_CLIENT_REQUEST_EXPR(0, static_cast<uint32_t>(request), first, second, third, 0,
                                         0);
}

}  // namespace limpid::watch

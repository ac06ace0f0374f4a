#pragma once

#include <cstdint>

#include "base/build.h"
#include "base/event.h"

// The library's stay under Limpid's own Valgrind tool. watch/protocol.h has what else it can ask.
namespace limpid::memchecker {

extern const bool kUnderOwnTool;

// For code that runs while the library is loaded, perhaps before that is set.
bool DetectOwnTool();

// Whether that tool watches the program's accesses. A constant false in the optimized build.
[[gnu::always_inline]] inline bool Watching() {
  if constexpr (kChecked) return kUnderOwnTool;
  return false;
}

// Around each of the program's calls, during which the tool ignores the thread. They nest. The
// first returns whether the tool has found conflicts.
bool StopWatchingThread();
void ResumeWatchingThread();

// With the library lock, and only if Watching().
inline constinit Event<> conflicts_wait;
inline constinit Event<> call_ending;

}  // namespace limpid::memchecker

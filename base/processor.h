#pragma once

// Hints to the processor. None has any effect on results.
namespace limpid {

// One step of a spin loop.
inline void Relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

inline void PrefetchToRead(const void* line) { __builtin_prefetch(line); }

// Takes the line from other cores' caches now, so that a later store need not wait.
inline void PrefetchToWrite(const void* line) {
#ifdef __x86_64__
  asm volatile("prefetchw (%0)" : : "r"(line));
#else
  __builtin_prefetch(line, 1);
#endif
}

}  // namespace limpid

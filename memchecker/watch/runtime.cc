// What the standard containers need of a C and C++ runtime, from Valgrind's core.

#include <cstddef>
#include <new>

#include "memchecker/watch/core.h"

void* operator new(size_t size) { return VG_(malloc)("limpid", size); }
void operator delete(void* block) noexcept { VG_(free)(block); }
void operator delete(void* block, size_t /*size*/) noexcept { VG_(free)(block); }

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-std-namespace-modification)
namespace std {
void __throw_bad_alloc() { VG_(tool_panic)("out of memory"); }
void __throw_bad_array_new_length() { VG_(tool_panic)("out of memory"); }
void __throw_length_error(const char* what) { VG_(tool_panic)(what); }
}  // namespace std
// NOLINTEND(bugprone-reserved-identifier, bugprone-std-namespace-modification)

// libstdc++'s hash tables have unwinding tables, though nothing throws here.
extern "C" void NeverUnwinds() asm("__gxx_personality_v0");
extern "C" void NeverUnwinds() { VG_(tool_panic)("an exception"); }

extern "C" int Compare(const void* a, const void* b, size_t size) asm("memcmp");
extern "C" int Compare(const void* a, const void* b, size_t size) {
  return VG_(memcmp)(a, b, size);
}

extern "C" size_t Length(const char* text) asm("strlen");
extern "C" size_t Length(const char* text) { return VG_(strlen)(text); }

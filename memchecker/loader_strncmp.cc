// The dynamic loader's strncmp reads whole words past a string's end, as when it expands $ORIGIN.
// Memcheck replaces such functions by plain ones, but this one only from Valgrind 3.20 on. Valgrind
// takes a function of this name, in any module, as the same replacement.

#include <valgrind/valgrind.h>

#include <cstddef>

// 2011 is Valgrind's number for all replacements of strncmp, which are interchangeable.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::used, gnu::retain]] int _vgr20110ZU_ldZhlinuxZhx86Zh64ZdsoZd2_strncmp(
    const volatile unsigned char* left, const volatile unsigned char* right, size_t most) {
  for (size_t i = 0; i < most; ++i) {
    if (left[i] != right[i] || left[i] == 0) return left[i] - right[i];
  }
  return 0;
}

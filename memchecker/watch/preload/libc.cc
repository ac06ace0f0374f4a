// This runs as part of the program.

#include <malloc.h>

#include "memchecker/watch/protocol.h"

#define WRAPPER(function) I_WRAP_SONAME_FNNAME_ZU(libcZdsoZa, function)
#define REPLACEMENT(function) I_REPLACE_SONAME_FNNAME_ZU(libcZdsoZa, function)

namespace limpid::watch {
namespace {

[[gnu::always_inline]] inline int Compare(const void* left, const void* right, size_t size,
                                          bool is_text) {
  const auto* a = static_cast<const unsigned char*>(left);
  const auto* b = static_cast<const unsigned char*>(right);
  for (size_t i = 0; i < size; ++i) {
    if (a[i] != b[i] || (is_text && a[i] == 0)) return a[i] - b[i];
  }
  return 0;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

// The next thread to get the block owes nothing to this one.
void WRAPPER(free)(void* block) {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  if (block != nullptr)
    Ask(Request::kForget, reinterpret_cast<uintptr_t>(block), malloc_usable_size(block));
  CALL_FN_v_W(original, block);
}

// libc's own read past the end, so the tool cannot trust their loads.
size_t REPLACEMENT(strlen)(const char* text) {
  size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

int REPLACEMENT(strcmp)(const char* a, const char* b) { return Compare(a, b, SIZE_MAX, true); }

int REPLACEMENT(strncmp)(const char* a, const char* b, size_t size) {
  return Compare(a, b, size, true);
}

int REPLACEMENT(memcmp)(const void* a, const void* b, size_t size) {
  return Compare(a, b, size, false);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace limpid::watch

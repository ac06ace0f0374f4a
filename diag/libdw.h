#pragma once

#include <elfutils/libdwfl.h>

#include "base/shared_library.h"

namespace limpid {

// Only a process that prints a stack loads it.
inline const SharedLibrary& Libdw() {
  static const SharedLibrary library("libdw.so.1");
  return library;
}

}  // namespace limpid

// One of its functions, looked up once.
#define LIMPID_DW(function)                                                  \
  ([] {                                                                      \
    static auto* const looked_up = LIMPID_FIND(::limpid::Libdw(), function); \
    return looked_up;                                                        \
  }())

#pragma once

// Valgrind's core. A tool has no libc and no static constructors, and needs no locks, as one thread
// runs at a time.

#define VGA_amd64 1
#define VGO_linux 1
#define VGP_amd64_linux 1
#define VGPV_amd64_linux_vanilla 1

extern "C" {
#include <valgrind/pub_tool_basics.h>
// The others need that one first.
#include <valgrind/pub_tool_aspacemgr.h>
#include <valgrind/pub_tool_debuginfo.h>
#include <valgrind/pub_tool_libcassert.h>
#include <valgrind/pub_tool_libcbase.h>
#include <valgrind/pub_tool_machine.h>
#include <valgrind/pub_tool_mallocfree.h>
#include <valgrind/pub_tool_options.h>
#include <valgrind/pub_tool_threadstate.h>
#include <valgrind/pub_tool_tooliface.h>
}

namespace limpid::watch {

// Made on first use, and never destroyed.
template <class T>
T& The() {
  static T* only = nullptr;
  if (only == nullptr) [[unlikely]]
    only = new T();
  return *only;
}

}  // namespace limpid::watch

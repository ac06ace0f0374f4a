#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "diag/call_site.h"

// What the library offers its front ends (mpi/front/) beyond the standard. They are libraries of
// their own, and the same for both builds.
#pragma GCC visibility push(default)
namespace limpid::foreign {

// A Fortran array whose elements are not adjacent. A buffer at `base` means those elements.
struct Section {
  struct Dimension {
    MPI_Count count;
    MPI_Count stride;
  };

  const void* base;
  const Section* next;
  MPI_Count run;  // The bytes that are adjacent.
  int rank;
  std::array<Dimension, 15> dimensions;  // Of runs, innermost first.
};

// How the bounds of a derived datatype come about. The standard takes them from the basic types
// within it; the others take those of its parts, padding included.
enum class Extents : uint8_t {
  kStandard,
  kOpenMpi,
  kMpich,  // It pads only a struct of different types, and no resized part sets a bound.
};

// A call of the user's, while a front end passes it on.
struct Call {
  // An adapter has the standard's signature, and calls the user's function in the front end's way.
  struct Callback {
    const void* adapter;
    const void* function;
  };

  CallSite site;
  bool is_fortran = false;
  Extents extents = Extents::kStandard;
  size_t callback_count = 0;
  std::array<Callback, 3> callbacks;
  const Section* sections = nullptr;
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local Call* current;

// The user's function, when an adapter starts.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local const void* adapted;

// Whether Memcheck would let a program branch on `value`. It reports nothing.
bool IsDefined(intptr_t value);

// An integer of Fortran's, or `length` of them.
struct Argument {
  const char* name;
  const void* address;
  int64_t size;
  int64_t length;
};
// Lets the checks see a call that no compiler has checked. They may set `ierror` to null.
bool WantsArguments();
void DescribeArguments(std::span<const Argument> arguments, int*& ierror);

// Raises an error of the current call, and returns its code.
int Fail(int error_class, const char* cause);

}  // namespace limpid::foreign
#pragma GCC visibility pop

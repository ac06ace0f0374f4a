#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "diag/variable.h"

// The variables that the current call can see. The launcher is asked once about each frame, static
// variable and type; unless it gathers the findings, none is known.
namespace limpid::check::variables {

struct Found {
  // "x (halo.c:12)".
  std::string Describe() const;

  const Variable& variable;
  Address start;
};

// Quick, and false for the heap.
bool MayBeInVariable(Address address);

// The variable on this thread's stack, or in static memory, that has this byte.
std::optional<Found> VariableAt(Address address);

// Whether the function that makes the call declares it.
bool IsCallersOwn(const Found& found);

// Whether the address is in a frame whose variables are all known.
bool IsInDescribedFrame(Address address);

// The pointers to exactly this address, in the innermost of the nearest frames that has any.
std::vector<Found> LeadsTo(Address address);

const VariableType& TypeOf(TypeId id);

}  // namespace limpid::check::variables

#pragma once

#include "base/annex.h"
#include "mpi/comm/group.h"
#include "osc/regions.h"

namespace limpid::osc {

// This rank's side of a window: the memory that it offers, whatever the engine.
struct Exposure {
  // Empty for a dynamic window.
  Bytes memory() const {
    return is_dynamic || regions.all().empty() ? Bytes()
                                               : BytesAt(base, regions.all().begin()->size);
  }

  const mpi::Group& group;
  Address base;
  bool is_dynamic = false;
  // Whether this rank applies the accesses itself. Only then does the engine carry notes, and are
  // the events of a target announced.
  bool applies_accesses = false;
  Regions regions = {};
  [[no_unique_address]] CheckedOnly<Annex> annex = {};
};

}  // namespace limpid::osc

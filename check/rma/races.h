#pragma once

#include "check/rma/target.h"

namespace limpid::check::rma {

// Clocks count the ranks of one job, and not too many.
bool SearchesRaces(const osc::Exposure& exposure);

// Adds a use of this rank's memory to its history, and reports what it races with.
void RecordUse(osc::Exposure& exposure, const mpi::Blocks& blocks, const Use& use,
               const VectorClock& clock);
void RecordStore(osc::Exposure& exposure, const Change& change, const Use& store);

}  // namespace limpid::check::rma

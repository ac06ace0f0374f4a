#pragma once

#include "diag/finding.h"
#include "mpi/object/error.h"

namespace limpid::check {

// Should `error` be fatal, its finding is of this kind, and has this other call as its first step.
void Explain(const mpi::Error& error, Kind kind, Finding::Step step);

}  // namespace limpid::check

#pragma once

#include "mpi/coll/steps.h"

// Large data goes through a binary tree in segments, so that all levels work at once. No rank sends
// or receives more than twice the data.
namespace limpid::mpi::coll {

void BroadcastInSegments(Steps& steps, Bytes data, int root);

}  // namespace limpid::mpi::coll

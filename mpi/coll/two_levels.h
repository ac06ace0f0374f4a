#pragma once

#include "mpi/coll/steps.h"

// For ranks that share some hosts: only one rank of each uses the network. The arguments are those
// of movement.h and reducing.h, and reductions are commutative.
namespace limpid::mpi::coll {

void BarrierInTwoLevels(Steps& steps);
void BroadcastInTwoLevels(Steps& steps, Bytes data, int root);
void ReduceInTwoLevels(Steps& steps, ConstBytes mine, Bytes result, int root);
void AllreduceInTwoLevels(Steps& steps, ConstBytes mine, Bytes result);

}  // namespace limpid::mpi::coll

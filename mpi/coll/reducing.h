#pragma once

#include "mpi/coll/movement.h"
#include "mpi/coll/reduction.h"

// Algorithms that apply a reduction. `result` may be `mine`. The order of operands
// depends only on the root and the number of ranks, unless the reduction is exact.
namespace limpid::mpi::coll {

// Only the root has a `result`.
void Reduce(Steps& steps, ConstBytes mine, Bytes result, int root);

// Recursive doubling; for large data, recursive halving and then doubling. Both group the operands
// alike, and give every rank the same bits.
void Allreduce(Steps& steps, ConstBytes mine, Bytes result);

void ReduceScatter(Steps& steps, ConstBytes mine, const Offsets& offsets, Bytes result);

// Recursive doubling. In ExclusiveScan, rank 0 has no `result`.
void Scan(Steps& steps, ConstBytes mine, Bytes result);
void ExclusiveScan(Steps& steps, ConstBytes mine, Bytes result);

// Allreduce's result, to the last bit, from all operands at once. `scratch` has room for one more
// of them than Allreduce has rounds.
ConstBytes ReduceLikeAllreduce(const Reduction& reduction, int ranks,
                               FunctionRef<ConstBytes(int rank)> operand, Bytes scratch);

}  // namespace limpid::mpi::coll

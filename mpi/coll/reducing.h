#pragma once

#include "mpi/coll/movement.h"
#include "mpi/coll/schedule.h"

// Algorithms that apply the schedule's reduction. `result` may be `mine`. The order of operands
// depends only on the arguments and the number of ranks, never on timing or on the build.
namespace limpid::mpi::coll {

// A binomial tree. Only the root has a `result`.
void Reduce(Schedule& schedule, ConstBytes mine, Bytes result, int root);

// Recursive doubling; for large data, recursive halving and then doubling. Both group the operands
// alike, and give every rank the same bits.
void Allreduce(Schedule& schedule, ConstBytes mine, Bytes result);

// Reduce, then ScatterBlocks.
void ReduceScatter(Schedule& schedule, ConstBytes mine, const Offsets& offsets, Bytes result);

// Recursive doubling. In ExclusiveScan, rank 0 has no `result`.
void Scan(Schedule& schedule, ConstBytes mine, Bytes result);
void ExclusiveScan(Schedule& schedule, ConstBytes mine, Bytes result);

// Allreduce's result, to the last bit, from all operands at once. `scratch` has room for one more
// of them than Allreduce has rounds.
ConstBytes ReduceLikeAllreduce(const Reduction& reduction, int ranks,
                               FunctionRef<ConstBytes(int rank)> operand, Bytes scratch);

}  // namespace limpid::mpi::coll

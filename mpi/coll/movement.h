#pragma once

#include <span>
#include <vector>

#include "mpi/coll/steps.h"

// Algorithms that move data. Each appends its steps, by the variant that selection.h
// chooses. Arguments that matter only at the root are empty elsewhere.
namespace limpid::mpi::coll {

// Where each rank's block starts in a packed buffer, and last where they all end.
using Offsets = std::vector<size_t>;
Offsets EqualBlocks(int ranks, size_t block_size);

void Barrier(Steps& steps);

// The root's `data` is only read.
void Broadcast(Steps& steps, Bytes data, int root);

// In Scatter, the root may leave `mine` empty if its block stays where it is.
void Gather(Steps& steps, ConstBytes mine, Bytes all, int root);
void Scatter(Steps& steps, ConstBytes all, Bytes mine, int root);

// A binomial tree from rank 0, for sizes that all ranks know.
void ScatterBlocks(Steps& steps, ConstBytes all, const Offsets& offsets, Bytes mine);

// Bruck's algorithm, in place. `mine` may be this rank's block of `all`.
void Allgather(Steps& steps, ConstBytes mine, Bytes all, const Offsets& offsets);

// The buffers do not overlap.
void Alltoall(Steps& steps, ConstBytes outgoing, Bytes incoming);

struct BlockPair {
  ConstBytes outgoing;
  Bytes incoming;
  const Buffer* typed_outgoing = nullptr;
  const Buffer* typed_incoming = nullptr;
};

// One message each way with each rank, a few at a time.
void Exchange(Steps& steps, FunctionRef<BlockPair(int rank)> blocks_for);

}  // namespace limpid::mpi::coll

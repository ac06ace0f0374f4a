#pragma once

#include <span>
#include <vector>

#include "mpi/coll/schedule.h"

// Algorithms that move data. Each appends its steps to a schedule, and chooses among its variants
// only by facts that all ranks share. Arguments that matter only at the root are empty elsewhere.
namespace limpid::mpi::coll {

// Where each rank's block starts in a packed buffer, and last where they all end.
using Offsets = std::vector<size_t>;
Offsets EqualBlocks(int ranks, size_t block_size);

// Dissemination.
void Barrier(Schedule& schedule);

// A binomial tree. The root's `data` is only read.
void Broadcast(Schedule& schedule, Bytes data, int root);

// Binomial trees for small blocks; large ones go straight to and from the root. In Scatter, the
// root may leave `mine` empty if its block stays where it is.
void Gather(Schedule& schedule, ConstBytes mine, Bytes all, int root);
void Scatter(Schedule& schedule, ConstBytes all, Bytes mine, int root);

// A binomial tree from rank 0, for sizes that all ranks know.
void ScatterBlocks(Schedule& schedule, ConstBytes all, const Offsets& offsets, Bytes mine);

// Bruck's algorithm, in place. `mine` may be this rank's block of `all`.
void Allgather(Schedule& schedule, ConstBytes mine, Bytes all, const Offsets& offsets);

// Bruck's algorithm for small blocks, otherwise Exchange. The buffers do not overlap.
void Alltoall(Schedule& schedule, ConstBytes outgoing, Bytes incoming);

// One message each way with each rank, a few at a time. The last two are arrays by rank.
void Exchange(Schedule& schedule, std::span<const ConstBytes> outgoing,
              std::span<const Bytes> incoming, const Buffer* typed_outgoing = nullptr,
              const Buffer* typed_incoming = nullptr);

}  // namespace limpid::mpi::coll

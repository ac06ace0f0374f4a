#include "mpi/coll/movement.h"

#include <algorithm>

#include "mpi/coll/binomial_tree.h"
#include "mpi/coll/pipeline.h"
#include "mpi/coll/selection.h"
#include "mpi/coll/two_levels.h"

namespace limpid::mpi::coll {
namespace {

template <class Span>
Span BlockOf(Span all, int ranks, int rank) {
  const size_t size = all.size() / ranks;
  return all.subspan(rank * size, size);
}

// Copies `from` to `to` so that the byte at `new_start` comes first.
void Rotate(Steps& steps, ConstBytes from, size_t new_start, Bytes to) {
  steps.Copy(from.subspan(new_start), to.first(from.size() - new_start));
  steps.Copy(from.first(new_start), to.last(new_start));
}

// `offset` takes a position in the tree, by which the root's `all` is ordered.
void ScatterDownTree(Steps& steps, const BinomialTree& tree, ConstBytes all,
                     FunctionRef<size_t(int)> offset, Bytes mine) {
  const BinomialTree::Subtree self = tree.self();
  const auto part = [&](ConstBytes held, int begin, int end) {
    return held.subspan(offset(begin) - offset(self.begin), offset(end) - offset(begin));
  };
  ConstBytes held = all;
  if (!tree.is_root()) {
    const bool is_leaf = self.end == self.begin + 1;
    const Bytes received = is_leaf ? mine : steps.Scratch(offset(self.end) - offset(self.begin));
    steps.Receive(tree.parent(), received);
    steps.Await();
    held = received;
  }
  tree.ForEachChildLargestFirst([&](const BinomialTree::Subtree& child) {
    steps.Send(child.rank, part(held, child.begin, child.end));
  });
  if (!mine.empty()) steps.Copy(part(held, self.begin, self.begin + 1), mine);
}

// In round k a block moves 2^k ranks ahead if that bit is set in the distance that it must go.
void AlltoallByBruck(Steps& steps, ConstBytes outgoing, Bytes incoming) {
  const int ranks = steps.size();
  const int rank = steps.rank();
  const size_t block = outgoing.size() / ranks;
  const Bytes by_distance = steps.Scratch(outgoing.size());
  const Bytes leaving = steps.Scratch(block * (ranks / 2));
  const Bytes arriving = steps.Scratch(block * (ranks / 2));
  Rotate(steps, outgoing, rank * block, by_distance);
  for (int bit = 1; bit < ranks; bit *= 2) {
    const auto for_each_run = [&](FunctionRef<void(Bytes run, size_t packed_offset)> visit) {
      size_t packed = 0;
      for (int first = bit; first < ranks; first += 2 * bit) {
        const Bytes run = by_distance.subspan(first * block, std::min(bit, ranks - first) * block);
        visit(run, packed);
        packed += run.size();
      }
      return packed;
    };
    const size_t size = for_each_run(
        [&](Bytes run, size_t offset) { steps.Copy(run, leaving.subspan(offset, run.size())); });
    steps.Send((rank + bit) % ranks, leaving.first(size));
    steps.Receive((rank - bit + ranks) % ranks, arriving.first(size));
    steps.Await();
    for_each_run(
        [&](Bytes run, size_t offset) { steps.Copy(arriving.subspan(offset, run.size()), run); });
  }
  for (int distance = 0; distance < ranks; ++distance) {
    steps.Copy(BlockOf(by_distance, ranks, distance),
               BlockOf(incoming, ranks, (rank - distance + ranks) % ranks));
  }
}

}  // namespace

Offsets EqualBlocks(int ranks, size_t block_size) {
  Offsets offsets(ranks + 1);
  for (int rank = 0; rank <= ranks; ++rank) offsets[rank] = rank * block_size;
  return offsets;
}

void Barrier(Steps& steps) {
  if (Select(Operation::kBarrier, 0, steps) == Algorithm::kTwoLevels) {
    BarrierInTwoLevels(steps);
    return;
  }
  const int ranks = steps.size();
  for (int distance = 1; distance < ranks; distance *= 2) {
    steps.Send((steps.rank() + distance) % ranks, {});
    steps.Receive((steps.rank() - distance + ranks) % ranks, {});
    steps.Await();
  }
}

void Broadcast(Steps& steps, Bytes data, int root) {
  if (const Algorithm algorithm = Select(Operation::kBroadcast, data.size(), steps);
      algorithm != Algorithm::kBinomialTree) {
    (algorithm == Algorithm::kPipeline ? BroadcastInSegments : BroadcastInTwoLevels)(steps, data,
                                                                                     root);
    return;
  }
  const BinomialTree tree(steps.rank(), steps.size(), root);
  if (!tree.is_root()) {
    steps.Receive(tree.parent(), data);
    steps.Await();
  }
  tree.ForEachChildLargestFirst(
      [&](const BinomialTree::Subtree& child) { steps.Send(child.rank, data); });
}

void Gather(Steps& steps, ConstBytes mine, Bytes all, int root) {
  const int ranks = steps.size();
  const BinomialTree tree(steps.rank(), ranks, root);
  const BinomialTree::Subtree self = tree.self();
  const size_t block = tree.is_root() ? all.size() / ranks : mine.size();
  if (Select(Operation::kGatherOrScatter, block, steps) == Algorithm::kDirect) {
    if (!tree.is_root()) {
      steps.Send(root, mine);
      return;
    }
    for (int rank = 0; rank < ranks; ++rank) {
      if (rank != root) steps.Receive(rank, BlockOf(all, ranks, rank));
    }
    steps.Copy(mine, BlockOf(all, ranks, root));
    return;
  }
  const Bytes held = steps.Scratch((self.end - self.begin) * block);
  tree.ForEachChildSmallestFirst([&](const BinomialTree::Subtree& child) {
    steps.Receive(child.rank, held.subspan((child.begin - self.begin) * block,
                                           (child.end - child.begin) * block));
  });
  steps.Copy(mine, held.first(block));
  steps.Await();
  if (tree.is_root()) {
    Rotate(steps, held, (ranks - root) * block, all);
  } else {
    steps.Send(tree.parent(), held);
  }
}

void Scatter(Steps& steps, ConstBytes all, Bytes mine, int root) {
  const int ranks = steps.size();
  const BinomialTree tree(steps.rank(), ranks, root);
  const size_t block = tree.is_root() ? all.size() / ranks : mine.size();
  if (Select(Operation::kGatherOrScatter, block, steps) == Algorithm::kBinomialTree) {
    const Bytes rotated = steps.Scratch(all.size());
    if (tree.is_root()) Rotate(steps, all, root * block, rotated);
    ScatterDownTree(steps, tree, rotated, [&](int position) { return position * block; }, mine);
  } else if (tree.is_root()) {
    for (int rank = 0; rank < ranks; ++rank) {
      if (rank != root) steps.Send(rank, BlockOf(all, ranks, rank));
    }
    if (!mine.empty()) steps.Copy(BlockOf(all, ranks, root), mine);
  } else {
    steps.Receive(root, mine);
  }
}

void ScatterBlocks(Steps& steps, ConstBytes all, const Offsets& offsets, Bytes mine) {
  const BinomialTree tree(steps.rank(), steps.size(), 0);
  ScatterDownTree(steps, tree, all, [&](int rank) { return offsets[rank]; }, mine);
}

// Before the round at `distance`, a rank has that many blocks from its own on, wrapping around.
void Allgather(Steps& steps, ConstBytes mine, Bytes all, const Offsets& offsets) {
  const int ranks = steps.size();
  const int rank = steps.rank();
  const auto for_each_piece = [&](int first, int count, FunctionRef<void(Bytes)> visit) {
    const int end = std::min(first + count, ranks);
    visit(all.subspan(offsets[first], offsets[end] - offsets[first]));
    if (first + count > ranks) visit(all.first(offsets[first + count - ranks]));
  };
  const Bytes own = all.subspan(offsets[rank], offsets[rank + 1] - offsets[rank]);
  // The peer would have to wait for the copy, and then fetch it from this core's cache.
  const bool sends_original = ranks > 1 && mine.size() == own.size();
  if (!sends_original) steps.Copy(mine, own);
  for (int distance = 1; distance < ranks; distance *= 2) {
    const int count = std::min(distance, ranks - distance);
    const int ahead = (rank + distance) % ranks;
    const int behind = (rank - distance + ranks) % ranks;
    if (distance == 1 && sends_original) {
      steps.Send(behind, mine);
      steps.Copy(mine, own);
    } else {
      for_each_piece(rank, count, [&](Bytes piece) { steps.Send(behind, piece); });
    }
    for_each_piece(ahead, count, [&](Bytes piece) { steps.Receive(ahead, piece); });
    steps.Await();
  }
}

void Alltoall(Steps& steps, ConstBytes outgoing, Bytes incoming) {
  const int ranks = steps.size();
  if (Select(Operation::kAlltoall, outgoing.size() / ranks, steps) == Algorithm::kBruck) {
    AlltoallByBruck(steps, outgoing, incoming);
    return;
  }
  Exchange(steps, [&](int rank) {
    return BlockPair{BlockOf(outgoing, ranks, rank), BlockOf(incoming, ranks, rank)};
  });
}

void Exchange(Steps& steps, FunctionRef<BlockPair(int rank)> blocks_for) {
  constexpr int kPeersPerRound = 16;
  const int ranks = steps.size();
  const int rank = steps.rank();
  for (int distance = 1; distance < ranks; ++distance) {
    const int ahead = (rank + distance) % ranks;
    const int behind = (rank - distance + ranks) % ranks;
    const BlockPair to = blocks_for(ahead);
    const BlockPair from = blocks_for(behind);
    steps.SendToPeer(ahead, to.outgoing, to.typed_outgoing);
    steps.ReceiveFromPeer(behind, from.incoming, from.typed_incoming);
    if (distance % kPeersPerRound == 0) steps.Await();
  }
  const BlockPair own = blocks_for(rank);
  steps.Copy(own.outgoing, own.incoming);
}

}  // namespace limpid::mpi::coll

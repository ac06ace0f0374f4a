#include "mpi/coll/movement.h"

#include <algorithm>

#include "mpi/coll/binomial_tree.h"

namespace limpid::mpi::coll {
namespace {

// Past these block sizes, copying a block at each hop costs more than the saved messages.
constexpr size_t kLargestTreeBlock = 4096;
constexpr size_t kLargestBruckBlock = 256;

template <class Span>
Span BlockOf(Span all, int ranks, int rank) {
  const size_t size = all.size() / ranks;
  return all.subspan(rank * size, size);
}

// Copies `from` to `to` so that the byte at `new_start` comes first.
void Rotate(Schedule& schedule, ConstBytes from, size_t new_start, Bytes to) {
  schedule.Copy(from.subspan(new_start), to.first(from.size() - new_start));
  schedule.Copy(from.first(new_start), to.last(new_start));
}

// `offset` takes a position in the tree, by which the root's `all` is ordered.
void ScatterDownTree(Schedule& schedule, const BinomialTree& tree, ConstBytes all,
                     FunctionRef<size_t(int)> offset, Bytes mine) {
  const BinomialTree::Subtree self = tree.self();
  const auto part = [&](ConstBytes held, int begin, int end) {
    return held.subspan(offset(begin) - offset(self.begin), offset(end) - offset(begin));
  };
  ConstBytes held = all;
  if (!tree.is_root()) {
    const bool is_leaf = self.end == self.begin + 1;
    const Bytes received = is_leaf ? mine : schedule.Scratch(offset(self.end) - offset(self.begin));
    schedule.Receive(tree.parent(), received);
    schedule.Await();
    held = received;
  }
  tree.ForEachChildLargestFirst([&](const BinomialTree::Subtree& child) {
    schedule.Send(child.rank, part(held, child.begin, child.end));
  });
  if (!mine.empty()) schedule.Copy(part(held, self.begin, self.begin + 1), mine);
}

// In round k a block moves 2^k ranks ahead if that bit is set in the distance that it must go.
void AlltoallByBruck(Schedule& schedule, ConstBytes outgoing, Bytes incoming) {
  const int ranks = schedule.size();
  const int rank = schedule.rank();
  const size_t block = outgoing.size() / ranks;
  const Bytes by_distance = schedule.Scratch(outgoing.size());
  const Bytes leaving = schedule.Scratch(block * (ranks / 2));
  const Bytes arriving = schedule.Scratch(block * (ranks / 2));
  Rotate(schedule, outgoing, rank * block, by_distance);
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
        [&](Bytes run, size_t offset) { schedule.Copy(run, leaving.subspan(offset, run.size())); });
    schedule.Send((rank + bit) % ranks, leaving.first(size));
    schedule.Receive((rank - bit + ranks) % ranks, arriving.first(size));
    schedule.Await();
    for_each_run([&](Bytes run, size_t offset) {
      schedule.Copy(arriving.subspan(offset, run.size()), run);
    });
  }
  for (int distance = 0; distance < ranks; ++distance) {
    schedule.Copy(BlockOf(by_distance, ranks, distance),
                  BlockOf(incoming, ranks, (rank - distance + ranks) % ranks));
  }
}

}  // namespace

Offsets EqualBlocks(int ranks, size_t block_size) {
  Offsets offsets(ranks + 1);
  for (int rank = 0; rank <= ranks; ++rank) offsets[rank] = rank * block_size;
  return offsets;
}

void Barrier(Schedule& schedule) {
  const int ranks = schedule.size();
  for (int distance = 1; distance < ranks; distance *= 2) {
    schedule.Send((schedule.rank() + distance) % ranks, {});
    schedule.Receive((schedule.rank() - distance + ranks) % ranks, {});
    schedule.Await();
  }
}

void Broadcast(Schedule& schedule, Bytes data, int root) {
  const BinomialTree tree(schedule.rank(), schedule.size(), root);
  if (!tree.is_root()) {
    schedule.Receive(tree.parent(), data);
    schedule.Await();
  }
  tree.ForEachChildLargestFirst(
      [&](const BinomialTree::Subtree& child) { schedule.Send(child.rank, data); });
}

void Gather(Schedule& schedule, ConstBytes mine, Bytes all, int root) {
  const int ranks = schedule.size();
  const BinomialTree tree(schedule.rank(), ranks, root);
  const BinomialTree::Subtree self = tree.self();
  const size_t block = tree.is_root() ? all.size() / ranks : mine.size();
  if (block > kLargestTreeBlock) {
    if (!tree.is_root()) {
      schedule.Send(root, mine);
      return;
    }
    for (int rank = 0; rank < ranks; ++rank) {
      if (rank != root) schedule.Receive(rank, BlockOf(all, ranks, rank));
    }
    schedule.Copy(mine, BlockOf(all, ranks, root));
    return;
  }
  const Bytes held = schedule.Scratch((self.end - self.begin) * block);
  tree.ForEachChildSmallestFirst([&](const BinomialTree::Subtree& child) {
    schedule.Receive(child.rank, held.subspan((child.begin - self.begin) * block,
                                              (child.end - child.begin) * block));
  });
  schedule.Copy(mine, held.first(block));
  schedule.Await();
  if (tree.is_root()) {
    Rotate(schedule, held, (ranks - root) * block, all);
  } else {
    schedule.Send(tree.parent(), held);
  }
}

void Scatter(Schedule& schedule, ConstBytes all, Bytes mine, int root) {
  const int ranks = schedule.size();
  const BinomialTree tree(schedule.rank(), ranks, root);
  const size_t block = tree.is_root() ? all.size() / ranks : mine.size();
  if (block <= kLargestTreeBlock) {
    const Bytes rotated = schedule.Scratch(all.size());
    if (tree.is_root()) Rotate(schedule, all, root * block, rotated);
    ScatterDownTree(schedule, tree, rotated, [&](int position) { return position * block; }, mine);
  } else if (tree.is_root()) {
    for (int rank = 0; rank < ranks; ++rank) {
      if (rank != root) schedule.Send(rank, BlockOf(all, ranks, rank));
    }
    if (!mine.empty()) schedule.Copy(BlockOf(all, ranks, root), mine);
  } else {
    schedule.Receive(root, mine);
  }
}

void ScatterBlocks(Schedule& schedule, ConstBytes all, const Offsets& offsets, Bytes mine) {
  const BinomialTree tree(schedule.rank(), schedule.size(), 0);
  ScatterDownTree(schedule, tree, all, [&](int rank) { return offsets[rank]; }, mine);
}

// Before the round at `distance`, a rank has that many blocks from its own on, wrapping around.
void Allgather(Schedule& schedule, ConstBytes mine, Bytes all, const Offsets& offsets) {
  const int ranks = schedule.size();
  const int rank = schedule.rank();
  const auto for_each_piece = [&](int first, int count, FunctionRef<void(Bytes)> visit) {
    const int end = std::min(first + count, ranks);
    visit(all.subspan(offsets[first], offsets[end] - offsets[first]));
    if (first + count > ranks) visit(all.first(offsets[first + count - ranks]));
  };
  const Bytes own = all.subspan(offsets[rank], offsets[rank + 1] - offsets[rank]);
  // The peer would have to wait for the copy, and then fetch it from this core's cache.
  const bool sends_original = ranks > 1 && mine.size() == own.size();
  if (!sends_original) schedule.Copy(mine, own);
  for (int distance = 1; distance < ranks; distance *= 2) {
    const int count = std::min(distance, ranks - distance);
    const int ahead = (rank + distance) % ranks;
    const int behind = (rank - distance + ranks) % ranks;
    if (distance == 1 && sends_original) {
      schedule.Send(behind, mine);
      schedule.Copy(mine, own);
    } else {
      for_each_piece(rank, count, [&](Bytes piece) { schedule.Send(behind, piece); });
    }
    for_each_piece(ahead, count, [&](Bytes piece) { schedule.Receive(ahead, piece); });
    schedule.Await();
  }
}

void Alltoall(Schedule& schedule, ConstBytes outgoing, Bytes incoming) {
  constexpr int kFewRanks = 4;
  const int ranks = schedule.size();
  if (ranks > kFewRanks && outgoing.size() / ranks <= kLargestBruckBlock) {
    AlltoallByBruck(schedule, outgoing, incoming);
    return;
  }
  std::vector<ConstBytes> outgoing_blocks(ranks);
  std::vector<Bytes> incoming_blocks(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    outgoing_blocks[rank] = BlockOf(outgoing, ranks, rank);
    incoming_blocks[rank] = BlockOf(incoming, ranks, rank);
  }
  Exchange(schedule, outgoing_blocks, incoming_blocks);
}

void Exchange(Schedule& schedule, std::span<const ConstBytes> outgoing,
              std::span<const Bytes> incoming, const Buffer* typed_outgoing,
              const Buffer* typed_incoming) {
  constexpr int kPeersPerRound = 16;
  const int ranks = schedule.size();
  const int rank = schedule.rank();
  for (int distance = 1; distance < ranks; ++distance) {
    const int ahead = (rank + distance) % ranks;
    const int behind = (rank - distance + ranks) % ranks;
    schedule.SendToPeer(ahead, outgoing[ahead],
                        typed_outgoing == nullptr ? nullptr : &typed_outgoing[ahead]);
    schedule.ReceiveFromPeer(behind, incoming[behind],
                             typed_incoming == nullptr ? nullptr : &typed_incoming[behind]);
    if (distance % kPeersPerRound == 0) schedule.Await();
  }
  schedule.Copy(outgoing[rank], incoming[rank]);
}

}  // namespace limpid::mpi::coll

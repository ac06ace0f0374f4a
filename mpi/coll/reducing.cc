#include "mpi/coll/reducing.h"

#include <bit>

#include "mpi/coll/binomial_tree.h"
#include "mpi/coll/selection.h"
#include "mpi/coll/two_levels.h"

namespace limpid::mpi::coll {
namespace {

// The ranks that remain, a power of two, once the first few have been folded into their neighbours.
struct Hypercube {
  Hypercube(int rank, int ranks)
      : size(static_cast<int>(std::bit_floor(static_cast<unsigned>(ranks)))),
        pairs(ranks - size),
        corner(rank < 2 * pairs ? rank / 2 : rank - pairs) {}

  int FirstRankOf(int other) const { return other < pairs ? 2 * other : other + pairs; }
  bool IsLower(int bit) const { return (corner & bit) == 0; }
  int Neighbour(int bit) const {
    const int other = corner ^ bit;
    return other < pairs ? 2 * other + 1 : other + pairs;
  }

  int size;
  int pairs;
  int corner;
};

void SwapAndReduce(Steps& steps, const Hypercube& cube, int bit, ConstBytes give, ConstBytes keep,
                   Bytes theirs, Bytes out) {
  steps.Send(cube.Neighbour(bit), give);
  steps.Receive(cube.Neighbour(bit), theirs);
  steps.Await();
  if (cube.IsLower(bit)) {
    steps.Reduce(keep, theirs, out);
  } else {
    steps.Reduce(theirs, keep, out);
  }
}

// What `width` corners from `first` on have after their rounds.
ConstBytes ReduceCorners(const Reduction& reduction, int pairs, int first, int width,
                         FunctionRef<ConstBytes(int)> operand, Bytes scratch) {
  if (width == 1 && first >= pairs) return operand(first + pairs);
  const int half = width / 2;
  const ConstBytes left = width == 1
                              ? operand(2 * first)
                              : ReduceCorners(reduction, pairs, first, half, operand, scratch);
  const ConstBytes right = width == 1 ? operand(2 * first + 1)
                                      : ReduceCorners(reduction, pairs, first + half, half, operand,
                                                      scratch.subspan(left.size()));
  reduction.Apply(left, right, scratch.first(left.size()));
  return scratch.first(left.size());
}

// Each neighbour reduces half of the data. On the way back they swap the results or, unless it is
// `for_all`, bring them to corner 0.
void HalveAndDouble(Steps& steps, const Hypercube& cube, int bit, ConstBytes partial, Bytes scratch,
                    Bytes result, bool for_all) {
  if (bit == cube.size) return;
  const size_t unit = steps.granularity;
  const size_t middle = result.size() / unit / 2 * unit;
  const auto half = [&](auto whole, bool lower) {
    return lower ? whole.first(middle) : whole.subspan(middle);
  };
  const bool lower = cube.IsLower(bit);
  const Bytes kept = half(result, lower);
  const Bytes theirs = partial.data() == result.data() ? scratch.first(kept.size()) : kept;
  SwapAndReduce(steps, cube, bit, half(partial, !lower), half(partial, lower), theirs, kept);
  HalveAndDouble(steps, cube, 2 * bit, kept, scratch, kept, for_all);
  if (!for_all && cube.corner >= 2 * bit) return;
  if (for_all || !lower) steps.Send(cube.Neighbour(bit), kept);
  if (for_all || lower) steps.Receive(cube.Neighbour(bit), half(result, !lower));
  steps.Await();
}

// In each round a rank gives away half of the blocks that it still has, and reduces the others.
void ReduceScatterByHalving(Steps& steps, ConstBytes mine, const Offsets& offsets, Bytes result) {
  const int rank = steps.rank();
  const Hypercube cube(rank, steps.size());
  const bool is_paired = rank < 2 * cube.pairs;
  if (is_paired && rank % 2 == 0) {
    steps.Send(rank + 1, mine);
    steps.Await();
    steps.Receive(rank + 1, result);
    return;
  }
  ConstBytes partial = mine;
  if (is_paired) {
    const Bytes theirs = steps.Scratch(mine.size());
    steps.Receive(rank - 1, theirs);
    steps.Await();
    steps.Reduce(theirs, mine, theirs);
    partial = theirs;
  }
  const auto start_of = [&](int corner) { return offsets[cube.FirstRankOf(corner)]; };
  for (int bit = cube.size / 2; bit != 0; bit /= 2) {
    const int first = cube.corner & -(2 * bit);
    const ConstBytes lower = partial.first(start_of(first + bit) - start_of(first));
    const ConstBytes upper = partial.subspan(lower.size());
    const ConstBytes kept = cube.IsLower(bit) ? lower : upper;
    const bool is_last = bit == 1 && !is_paired && result.data() != mine.data();
    const Bytes sum = is_last ? result : steps.Scratch(kept.size());
    SwapAndReduce(steps, cube, bit, cube.IsLower(bit) ? upper : lower, kept, sum, sum);
    partial = sum;
  }
  if (is_paired) steps.Send(rank - 1, partial.first(partial.size() - result.size()));
  steps.Copy(partial.last(result.size()), result);
}

// The binomial tree's groups are powers of two. Each halves its data and gathers the result, which
// then goes to the group before.
void ReduceByHalving(Steps& steps, ConstBytes mine, Bytes result, int root) {
  const int ranks = steps.size();
  const int position = (steps.rank() - root + ranks) % ranks;
  int first = 0;
  int width = static_cast<int>(std::bit_floor(static_cast<unsigned>(ranks)));
  int previous = 0;
  while (position >= first + width) {
    previous = std::exchange(first, first + width);
    width = static_cast<int>(std::bit_floor(static_cast<unsigned>(ranks - first)));
  }
  const Bytes sum = position == 0 || width == 1 ? result : steps.Scratch(mine.size());
  const bool has_next = position == first && first + width != ranks;
  const Bytes theirs = steps.Scratch(has_next ? mine.size() : mine.size() / 2 + steps.granularity);
  {
    std::vector<int> group(width);
    for (int i = 0; i < width; ++i) group[i] = (root + first + i) % ranks;
    const Steps::Among among(steps, group);
    HalveAndDouble(steps, Hypercube(steps.rank(), width), 1, mine, theirs, sum, false);
  }
  if (has_next) {
    steps.Receive((root + first + width) % ranks, theirs);
    steps.Await();
    steps.Reduce(sum, theirs, sum);
  }
  if (position == first && first != 0)
    steps.Send((root + previous) % ranks, width == 1 ? mine : sum);
}

// After the round at `distance`, `inclusive` covers this rank and 2 * distance - 1 below it.
void ScanRounds(Steps& steps, ConstBytes mine, Bytes inclusive, Bytes exclusive) {
  const int rank = steps.rank();
  const Bytes theirs = steps.Scratch(rank == 0 ? 0 : mine.size());
  ConstBytes partial = mine;
  for (int distance = 1; distance < steps.size(); distance *= 2) {
    if (rank + distance < steps.size()) steps.Send(rank + distance, partial);
    if (rank < distance) continue;
    steps.Receive(rank - distance, theirs);
    steps.Await();
    if (exclusive.empty() || rank + 2 * distance < steps.size())
      steps.Reduce(theirs, partial, inclusive);
    partial = inclusive;
    if (exclusive.empty()) continue;
    if (distance == 1) {
      steps.Copy(theirs, exclusive);
    } else {
      steps.Reduce(theirs, exclusive, exclusive);
    }
  }
}

}  // namespace

void Reduce(Steps& steps, ConstBytes mine, Bytes result, int root) {
  const Algorithm algorithm = Select(Operation::kReduce, mine.size(), steps, root);
  if (algorithm == Algorithm::kHalving) {
    ReduceByHalving(steps, mine, result, root);
    return;
  }
  if (algorithm == Algorithm::kTwoLevels) {
    ReduceInTwoLevels(steps, mine, result, root);
    return;
  }
  // Only a tree from rank 0 keeps the ranks in order.
  const int top = steps.is_commutative ? root : 0;
  const BinomialTree tree(steps.rank(), steps.size(), top);
  const bool is_root = steps.rank() == root;
  ConstBytes partial = mine;
  if (tree.self().end != tree.self().begin + 1) {
    const Bytes scratch = steps.Scratch(mine.size());
    const Bytes sum = is_root ? result : steps.Scratch(mine.size());
    tree.ForEachChildSmallestFirst([&](const BinomialTree::Subtree& child) {
      const Bytes theirs = partial.data() == sum.data() ? scratch : sum;  // Less for the cache.
      steps.Receive(child.rank, theirs);
      steps.Await();
      steps.Reduce(partial, theirs, sum);
      partial = sum;
    });
  }
  if (tree.is_root() && is_root) {
    steps.Copy(partial, result);
    return;
  }
  steps.Send(tree.is_root() ? root : tree.parent(), partial);
  if (is_root) {
    steps.Await();
    steps.Receive(top, result);
  }
}

void Allreduce(Steps& steps, ConstBytes mine, Bytes result) {
  const Algorithm algorithm = Select(Operation::kAllreduce, mine.size(), steps);
  if (algorithm == Algorithm::kTwoLevels) {
    AllreduceInTwoLevels(steps, mine, result);
    return;
  }
  const int rank = steps.rank();
  const Hypercube cube(rank, steps.size());
  const bool is_paired = rank < 2 * cube.pairs;
  if (cube.size == 1) {
    steps.Copy(mine, result);
    return;
  }
  if (is_paired && rank % 2 == 0) {
    steps.Send(rank + 1, mine);
    steps.Await();
    steps.Receive(rank + 1, result);
    return;
  }
  const Bytes theirs = steps.Scratch(mine.size());
  ConstBytes partial = mine;
  if (is_paired) {
    steps.Receive(rank - 1, theirs);
    steps.Await();
    steps.Reduce(theirs, mine, result);
    partial = result;
  }
  if (algorithm == Algorithm::kHalving) {
    HalveAndDouble(steps, cube, 1, partial, theirs, result, true);
  } else {
    for (int bit = 1; bit < cube.size; bit *= 2, partial = result) {
      SwapAndReduce(steps, cube, bit, partial, partial, theirs, result);
    }
  }
  if (is_paired) steps.Send(rank - 1, result);
}

ConstBytes ReduceLikeAllreduce(const Reduction& reduction, int ranks,
                               FunctionRef<ConstBytes(int rank)> operand, Bytes scratch) {
  const Hypercube cube(0, ranks);
  return ReduceCorners(reduction, cube.pairs, 0, cube.size, operand, scratch);
}

void ReduceScatter(Steps& steps, ConstBytes mine, const Offsets& offsets, Bytes result) {
  if (Select(Operation::kReduceScatter, mine.size() / steps.size(), steps) == Algorithm::kHalving) {
    ReduceScatterByHalving(steps, mine, offsets, result);
    return;
  }
  const Bytes all = steps.Scratch(steps.rank() == 0 ? mine.size() : 0);
  Reduce(steps, mine, all, 0);
  steps.Await();
  ScatterBlocks(steps, all, offsets, result);
}

void Scan(Steps& steps, ConstBytes mine, Bytes result) {
  ScanRounds(steps, mine, result, {});
  if (steps.rank() == 0) steps.Copy(mine, result);
}

void ExclusiveScan(Steps& steps, ConstBytes mine, Bytes result) {
  ScanRounds(steps, mine, steps.Scratch(steps.rank() == 0 ? 0 : mine.size()), result);
}

}  // namespace limpid::mpi::coll

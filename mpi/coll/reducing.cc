#include "mpi/coll/reducing.h"

#include <bit>

#include "mpi/coll/binomial_tree.h"

namespace limpid::mpi::coll {
namespace {

constexpr size_t kSmallestHalvedSize = 32 << 10;

// The ranks that remain, a power of two, once the first few have been folded into their neighbours.
struct Hypercube {
  Hypercube(int rank, int ranks)
      : size(static_cast<int>(std::bit_floor(static_cast<unsigned>(ranks)))),
        pairs(ranks - size),
        corner(rank < 2 * pairs ? rank / 2 : rank - pairs) {}

  bool IsLower(int bit) const { return (corner & bit) == 0; }
  int Neighbour(int bit) const {
    const int other = corner ^ bit;
    return other < pairs ? 2 * other + 1 : other + pairs;
  }

  int size;
  int pairs;
  int corner;
};

void SwapAndReduce(Schedule& schedule, const Hypercube& cube, int bit, ConstBytes give,
                   ConstBytes keep, Bytes theirs, Bytes out) {
  schedule.Send(cube.Neighbour(bit), give);
  schedule.Receive(cube.Neighbour(bit), theirs);
  schedule.Await();
  if (cube.IsLower(bit)) {
    schedule.Reduce(keep, theirs, out);
  } else {
    schedule.Reduce(theirs, keep, out);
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

// Each neighbour reduces half of the data, and they swap the results on the way back.
void HalveAndDouble(Schedule& schedule, const Hypercube& cube, int bit, ConstBytes partial,
                    Bytes scratch, Bytes result) {
  if (bit == cube.size) return;
  const size_t unit = schedule.reduction().granularity();
  const size_t middle = result.size() / unit / 2 * unit;
  const auto half = [&](auto whole, bool lower) {
    return lower ? whole.first(middle) : whole.subspan(middle);
  };
  const bool lower = cube.IsLower(bit);
  const Bytes kept = half(result, lower);
  SwapAndReduce(schedule, cube, bit, half(partial, !lower), half(partial, lower),
                scratch.first(kept.size()), kept);
  HalveAndDouble(schedule, cube, 2 * bit, kept, scratch, kept);
  schedule.Send(cube.Neighbour(bit), kept);
  schedule.Receive(cube.Neighbour(bit), half(result, !lower));
  schedule.Await();
}

// After the round at `distance`, `inclusive` covers this rank and 2 * distance - 1 below it.
void ScanRounds(Schedule& schedule, ConstBytes mine, Bytes inclusive, Bytes exclusive) {
  const int rank = schedule.rank();
  const Bytes theirs = schedule.Scratch(mine.size());
  schedule.Copy(mine, inclusive);
  for (int distance = 1; distance < schedule.size(); distance *= 2) {
    if (rank + distance < schedule.size()) schedule.Send(rank + distance, inclusive);
    if (rank < distance) continue;
    schedule.Receive(rank - distance, theirs);
    schedule.Await();
    schedule.Reduce(theirs, inclusive, inclusive);
    if (exclusive.empty()) continue;
    if (distance == 1) {
      schedule.Copy(theirs, exclusive);
    } else {
      schedule.Reduce(theirs, exclusive, exclusive);
    }
  }
}

}  // namespace

void Reduce(Schedule& schedule, ConstBytes mine, Bytes result, int root) {
  // Only a tree from rank 0 keeps the ranks in order.
  const int top = schedule.reduction().is_commutative() ? root : 0;
  const BinomialTree tree(schedule.rank(), schedule.size(), top);
  const bool is_root = schedule.rank() == root;
  ConstBytes partial = mine;
  if (tree.self().end != tree.self().begin + 1) {
    const Bytes theirs = schedule.Scratch(mine.size());
    const Bytes sum = is_root ? result : schedule.Scratch(mine.size());
    tree.ForEachChildSmallestFirst([&](const BinomialTree::Subtree& child) {
      schedule.Receive(child.rank, theirs);
      schedule.Await();
      schedule.Reduce(partial, theirs, sum);
      partial = sum;
    });
  }
  if (tree.is_root() && is_root) {
    schedule.Copy(partial, result);
    return;
  }
  schedule.Send(tree.is_root() ? root : tree.parent(), partial);
  if (is_root) {
    schedule.Await();
    schedule.Receive(top, result);
  }
}

void Allreduce(Schedule& schedule, ConstBytes mine, Bytes result) {
  const int rank = schedule.rank();
  const Hypercube cube(rank, schedule.size());
  const bool is_paired = rank < 2 * cube.pairs;
  if (cube.size == 1) {
    schedule.Copy(mine, result);
    return;
  }
  if (is_paired && rank % 2 == 0) {
    schedule.Send(rank + 1, mine);
    schedule.Await();
    schedule.Receive(rank + 1, result);
    return;
  }
  const Bytes theirs = schedule.Scratch(mine.size());
  ConstBytes partial = mine;
  if (is_paired) {
    schedule.Receive(rank - 1, theirs);
    schedule.Await();
    schedule.Reduce(theirs, mine, result);
    partial = result;
  }
  if (mine.size() >= kSmallestHalvedSize && schedule.reduction().granularity() != 0) {
    HalveAndDouble(schedule, cube, 1, partial, theirs, result);
  } else {
    for (int bit = 1; bit < cube.size; bit *= 2, partial = result) {
      SwapAndReduce(schedule, cube, bit, partial, partial, theirs, result);
    }
  }
  if (is_paired) schedule.Send(rank - 1, result);
}

ConstBytes ReduceLikeAllreduce(const Reduction& reduction, int ranks,
                               FunctionRef<ConstBytes(int rank)> operand, Bytes scratch) {
  const Hypercube cube(0, ranks);
  return ReduceCorners(reduction, cube.pairs, 0, cube.size, operand, scratch);
}

void ReduceScatter(Schedule& schedule, ConstBytes mine, const Offsets& offsets, Bytes result) {
  const Bytes all = schedule.Scratch(schedule.rank() == 0 ? mine.size() : 0);
  Reduce(schedule, mine, all, 0);
  schedule.Await();
  ScatterBlocks(schedule, all, offsets, result);
}

void Scan(Schedule& schedule, ConstBytes mine, Bytes result) {
  ScanRounds(schedule, mine, result, {});
}

void ExclusiveScan(Schedule& schedule, ConstBytes mine, Bytes result) {
  ScanRounds(schedule, mine, schedule.Scratch(mine.size()), result);
}

}  // namespace limpid::mpi::coll

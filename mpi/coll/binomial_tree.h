#pragma once

#include <algorithm>
#include <bit>

namespace limpid::mpi::coll {

// One rank's place in a binomial tree. Positions count from the root, wrapping around, and a
// subtree covers consecutive positions, starting with its own.
class BinomialTree {
 public:
  struct Subtree {
    int rank;
    int begin;
    int end;
  };

  BinomialTree(int rank, int size, int root)
      : size_(size),
        root_(root),
        position_(rank - root + (rank < root ? size : 0)),
        reach_(is_root() ? static_cast<int>(std::bit_ceil(static_cast<unsigned>(size)))
                         : position_ & -position_) {}

  bool is_root() const { return position_ == 0; }
  int parent() const { return At(position_ - reach_, 0).rank; }
  Subtree self() const { return At(position_, reach_); }

  template <class Visitor>
  void ForEachChildSmallestFirst(Visitor visit) const {
    for (int step = 1; step < reach_ && position_ + step < size_; step *= 2) {
      visit(At(position_ + step, step));
    }
  }

  template <class Visitor>
  void ForEachChildLargestFirst(Visitor visit) const {
    for (int step = reach_ / 2; step != 0; step /= 2) {
      if (position_ + step < size_) visit(At(position_ + step, step));
    }
  }

 private:
  Subtree At(int position, int reach) const {
    const int rank = position + root_;
    return {rank < size_ ? rank : rank - size_, position, std::min(position + reach, size_)};
  }

  int size_;
  int root_;
  int position_;
  int reach_;
};

}  // namespace limpid::mpi::coll

#include "mpi/comm/topology.h"

#include <mpi.h>

#include <algorithm>
#include <climits>

namespace limpid::mpi {
namespace {

// `base` to the power of `exponent`, or some number over INT_MAX.
int64_t Power(int base, size_t exponent) {
  int64_t power = 1;
  for (; base != 1 && exponent != 0 && power <= INT_MAX; --exponent) power *= base;
  return power;
}

// Rounded down.
int Root(int number, size_t degree) {
  int root = 0;
  for (int bit = 1 << 30; bit != 0; bit /= 2) {
    if (Power(root | bit, degree) <= number) root |= bit;
  }
  return root;
}

class FactorSearch {
 public:
  FactorSearch(int product, int count) : chosen_(count, 1), best_(count, 1) {
    for (int divisor = 1; int64_t{divisor} * divisor <= product; ++divisor) {
      if (product % divisor != 0) continue;
      divisors_.push_back(divisor);
      if (divisor != product / divisor) divisors_.push_back(product / divisor);
    }
    std::ranges::sort(divisors_);
    if (count != 0) Choose(0, product);
  }

  const std::vector<int>& best() const { return best_; }

 private:
  // Of equally close lists, the one with the largest last factor wins.
  void Choose(size_t position, int rest) {
    const size_t left = chosen_.size() - position;
    if (rest == 1) {
      const int spread = chosen_.front() - chosen_.back();
      if (spread < best_spread_ || (spread == best_spread_ && chosen_.back() > best_.back()))
        best_ = chosen_;
      best_spread_ = std::min(best_spread_, spread);
      return;
    }
    if (left == 0) return;
    const int mean = Root(rest, left);
    for (const int factor : divisors_) {
      if (factor > (position == 0 ? rest : chosen_[position - 1])) break;
      // No later factor can lift the last one above the mean.
      if ((position == 0 ? factor : chosen_[0]) - mean > best_spread_) break;
      if (rest % factor != 0 || Power(factor, left) < rest) continue;
      chosen_[position] = factor;
      Choose(position + 1, rest / factor);
    }
    chosen_[position] = 1;
  }

  std::vector<int> divisors_;
  std::vector<int> chosen_;
  std::vector<int> best_;
  int best_spread_ = INT_MAX;
};

}  // namespace

std::vector<int> Grid::CoordinatesOf(int rank) const {
  std::vector<int> coordinates(sizes.size());
  for (size_t i = sizes.size(); i-- > 0; rank /= sizes[i]) coordinates[i] = rank % sizes[i];
  return coordinates;
}

int Grid::Shifted(int rank, size_t dimension, int64_t steps) const {
  int stride = 1;
  for (size_t i = dimension + 1; i < sizes.size(); ++i) stride *= sizes[i];
  const int size = sizes[dimension];
  const int from = rank / stride % size;
  int64_t to = from + steps;
  if (periodic[dimension] != 0) to = (to % size + size) % size;
  return to < 0 || to >= size ? MPI_PROC_NULL : rank + static_cast<int>(to - from) * stride;
}

Topology Topology::Cartesian(Grid grid, int rank) {
  Topology topology{MPI_CART};
  for (size_t dimension = 0; dimension < grid.sizes.size(); ++dimension) {
    for (const int steps : {-1, 1})
      topology.sources.push_back(grid.Shifted(rank, dimension, steps));
  }
  topology.destinations = topology.sources;
  topology.grid = std::move(grid);
  return topology;
}

Topology Topology::Graph(std::span<const int> index, std::span<const int> edges, int rank) {
  Topology topology{MPI_GRAPH};
  topology.index.assign(index.begin(), index.end());
  topology.edges.assign(edges.begin(), edges.end());
  const std::span<const int> neighbors = topology.NeighborsInGraph(rank);
  topology.sources.assign(neighbors.begin(), neighbors.end());
  topology.destinations = topology.sources;
  return topology;
}

std::span<const int> Topology::NeighborsInGraph(int rank) const {
  const int first = rank == 0 ? 0 : index[rank - 1];
  return std::span(edges).subspan(first, index[rank] - first);
}

std::vector<int> BalancedFactors(int product, int count) {
  return FactorSearch(product, count).best();
}

}  // namespace limpid::mpi

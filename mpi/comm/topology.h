#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace limpid::mpi {

// A Cartesian grid of ranks, in row-major order.
struct Grid {
  std::vector<int> CoordinatesOf(int rank) const;
  // MPI_PROC_NULL past an edge that is not periodic.
  int Shifted(int rank, size_t dimension, int64_t steps) const;

  std::vector<int> sizes;
  std::vector<int> periodic;
};

// A communicator's topology, as this rank sees it.
struct Topology {
  static Topology Cartesian(Grid grid, int rank);
  static Topology Graph(std::span<const int> index, std::span<const int> edges, int rank);

  std::span<const int> NeighborsInGraph(int rank) const;

  int kind;  // MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH.

  // In the order of the neighbourhood collectives. Those of a grid may be MPI_PROC_NULL.
  std::vector<int> sources = {};
  std::vector<int> destinations = {};

  Grid grid = {};

  std::vector<int> index = {};
  std::vector<int> edges = {};

  bool is_weighted = false;
  std::vector<int> source_weights = {};
  std::vector<int> destination_weights = {};
};

// `count` factors of `product`, largest first, that lie as close together as they can.
std::vector<int> BalancedFactors(int product, int count);

}  // namespace limpid::mpi

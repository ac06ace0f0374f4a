#pragma once

#include <optional>
#include <span>
#include <vector>

namespace limpid::mpi {

// How the ranks of a group share hosts, as one of them sees it.
struct Hosts {
  // Nothing if they are all on one host, or each on its own. `labels` are equal for those of a
  // host.
  static std::optional<Hosts> Of(std::span<const int> labels, int rank);

  std::vector<int> host_of;  // By rank. Hosts count from 0, in the order of their first ranks.
  std::vector<int> leaders;  // The first rank of each host.
  int block = 0;             // If each host has this many ranks in a row, and it is a power of two.
  std::vector<int> neighbours;  // The ranks of this one's host, in order.
};

}  // namespace limpid::mpi

#pragma once

#include <vector>

#include "diag/dependence.h"

namespace limpid::tools {

// What would have waited for what if nothing were buffered. A cycle is a deadlock that this run was
// spared.
class DependenceGraph {
 public:
  struct Edge : Dependence {
    int rank;  // The one that told it.
  };
  using Cycle = std::vector<Edge>;

  static constexpr size_t kMostEdges = 1 << 22;

  // Returns false if the graph is full.
  bool Add(const Edge& edge);
  // No two have a point in common. They lack the steps within a thread.
  std::vector<Cycle> FindCycles() const;

 private:
  std::vector<Edge> edges_;
};

}  // namespace limpid::tools

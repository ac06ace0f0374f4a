#include "tools/mpiexec/checking/dependence_graph.h"

#include <algorithm>
#include <cstdint>

namespace limpid::tools {
namespace {

using Point = Dependence::Point;

struct Arc {
  uint32_t from;
  uint32_t to;
  const DependenceGraph::Edge* edge;  // Null within a thread.
};

bool AreOfOneThread(Point a, Point b) {
  return a.is_in_program() && a.rank == b.rank &&
         a.position >> Point::kThreadShift == b.position >> Point::kThreadShift;
}

// Sorted by where they start.
std::vector<Arc> ArcsOf(const std::vector<DependenceGraph::Edge>& edges, size_t& point_count) {
  std::vector<Point> points;
  for (const Dependence& edge : edges) points.insert(points.end(), {edge.before, edge.after});
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
  point_count = points.size();
  const auto number = [&](Point point) {
    return static_cast<uint32_t>(std::ranges::lower_bound(points, point) - points.begin());
  };
  std::vector<Arc> arcs;
  arcs.reserve(edges.size() + points.size());
  for (const auto& edge : edges) arcs.push_back({number(edge.before), number(edge.after), &edge});
  for (uint32_t next = 1; next < points.size(); ++next) {
    if (AreOfOneThread(points[next - 1], points[next])) arcs.push_back({next - 1, next, nullptr});
  }
  std::ranges::stable_sort(arcs, {}, &Arc::from);
  return arcs;
}

}  // namespace

bool DependenceGraph::Add(const Edge& edge) {
  if (edges_.size() < kMostEdges) edges_.push_back(edge);
  return edges_.size() < kMostEdges;
}

// Depth first. The points of a cycle leave the graph once it is found.
std::vector<DependenceGraph::Cycle> DependenceGraph::FindCycles() const {
  size_t count = 0;
  const std::vector<Arc> arcs = ArcsOf(edges_, count);
  enum class Mark : uint8_t { kNew, kOnPath, kDone };
  std::vector<Mark> marks(count);
  struct Visit {
    uint32_t point;
    std::vector<Arc>::const_iterator next;
  };
  std::vector<Visit> path;
  const auto enter = [&](uint32_t point) {
    marks[point] = Mark::kOnPath;
    path.push_back({point, std::ranges::lower_bound(arcs, point, {}, &Arc::from)});
  };
  std::vector<Cycle> cycles;
  for (uint32_t root = 0; root < count; ++root) {
    if (marks[root] == Mark::kNew) enter(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.next == arcs.end() || visit.next->from != visit.point) {
        marks[visit.point] = Mark::kDone;
        path.pop_back();
        continue;
      }
      const uint32_t to = visit.next++->to;
      if (marks[to] == Mark::kNew) {
        enter(to);
      } else if (marks[to] == Mark::kOnPath) {
        Cycle& cycle = cycles.emplace_back();
        for (; marks[to] == Mark::kOnPath; path.pop_back()) {
          if (const Edge* edge = std::prev(path.back().next)->edge) cycle.push_back(*edge);
          marks[path.back().point] = Mark::kDone;
        }
        std::ranges::reverse(cycle);
      }
    }
  }
  return cycles;
}

}  // namespace limpid::tools

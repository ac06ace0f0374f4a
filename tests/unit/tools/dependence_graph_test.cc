#include "tools/mpiexec/checking/dependence_graph.h"

#include <gtest/gtest.h>

namespace limpid::tools {
namespace {

using Point = Dependence::Point;

// A send that starts at `start` and ends right after, whose receive is posted at `posted`.
void AddMessage(DependenceGraph& graph, Point start, Point posted) {
  const Point match = Point::MatchOf(start);
  graph.Add({{posted, match, Dependence::Cause::kPosting, 0}, posted.rank});
  graph.Add({{match, {start.rank, start.position + 1}, Dependence::Cause::kSend, 0}, start.rank});
}

TEST(DependenceGraph, RingIsACycleUnlessOneRankReceivesFirst) {
  constexpr int kRanks = 1000;
  for (const uint64_t first_posting : {1, 9}) {
    DependenceGraph graph;
    for (int rank = 0; rank < kRanks; ++rank)
      AddMessage(graph, {(rank + 1) % kRanks, 5}, {rank, rank == 0 ? first_posting : 9});
    const auto cycles = graph.FindCycles();
    ASSERT_EQ(cycles.size(), first_posting == 9 ? 1U : 0U);
    if (!cycles.empty()) {
      EXPECT_EQ(cycles[0].size(), 2U * kRanks);
    }
  }
}

TEST(DependenceGraph, ThreadsOfARankHaveNoOrder) {
  DependenceGraph graph;
  AddMessage(graph, {0, 1}, {0, uint64_t{1} << Point::kThreadShift});
  EXPECT_TRUE(graph.FindCycles().empty());
  AddMessage(graph, {0, 5}, {0, 7});
  EXPECT_EQ(graph.FindCycles().size(), 1U);
}

}  // namespace
}  // namespace limpid::tools

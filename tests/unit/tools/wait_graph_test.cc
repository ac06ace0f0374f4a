#include "tools/mpiexec/checking/wait_graph.h"

#include <gtest/gtest.h>

namespace limpid::tools {
namespace {

WaitState Needing(std::vector<std::vector<int>> needs, int64_t began = 1, int64_t observed = 9) {
  WaitState state;
  state.needs = std::move(needs);
  state.began = began;
  state.observed = observed;
  return state;
}

std::set<int> Deadlocked(const std::vector<WaitState>& states) {
  WaitGraph graph;
  for (int rank = 0; rank < std::ssize(states); ++rank) graph.Update(rank, states[rank]);
  return graph.FindDeadlock().value_or(WaitGraph::Deadlock()).ranks;
}

TEST(WaitGraph, OneHopelessNeedIsEnoughButEveryAlternativeCounts) {
  EXPECT_EQ(Deadlocked({Needing({{1}, {2}}), Needing({{0}})}), (std::set{0, 1}));
  EXPECT_TRUE(Deadlocked({Needing({{1, 2}}), Needing({{0}})}).empty());
}

TEST(WaitGraph, ARankThatWorksHidesNoDeadlockOfOthersAndMayEndAWaitForIt) {
  EXPECT_EQ(Deadlocked({Needing({{1}}), Needing({{0}}), Needing({{3}})}), (std::set{0, 1}));
}

TEST(WaitGraph, ThoseWhoOnlyWaitForTheCycleAreNoCause) {
  WaitGraph graph;
  const std::vector<int> awaited{1, 0, 1, 2};
  for (int rank = 0; rank < 4; ++rank) graph.Update(rank, Needing({{awaited[rank]}}));
  const auto deadlock = graph.FindDeadlock().value_or(WaitGraph::Deadlock());
  EXPECT_EQ(deadlock.ranks, (std::set{0, 1, 2, 3}));
  EXPECT_EQ(deadlock.causes, (std::set{0, 1}));
}

TEST(WaitGraph, AFragmentUnderWayMayEndTheWait) {
  std::vector states{Needing({{1}}), Needing({{0}})};
  states[0].traffic = {{1, 3, 0}};
  states[1].traffic = {{0, 0, 2}};
  EXPECT_TRUE(Deadlocked(states).empty());
  states[1].traffic = {{0, 0, 3}};
  EXPECT_FALSE(Deadlocked(states).empty());
}

TEST(WaitGraph, WaitsMustBeSimultaneous) {
  EXPECT_TRUE(Deadlocked({Needing({{1}}, 1, 2), Needing({{0}}, 3, 4)}).empty());
}

TEST(WaitGraph, ADeadlockMayGrowUntilThoseWhoWaitForItHaveSpokenAgain) {
  WaitGraph graph;
  graph.Update(0, Needing({{1}}, 5, 9));
  graph.Update(1, Needing({{0}}, 5, 9));
  graph.Update(2, Needing({{0}}, 1, 4));
  auto deadlock = graph.FindDeadlock().value_or(WaitGraph::Deadlock());
  EXPECT_EQ(deadlock.ranks, (std::set{0, 1}));
  EXPECT_TRUE(deadlock.may_grow);
  graph.Update(2, Needing({{0}}, 1, 8));
  deadlock = graph.FindDeadlock().value_or(WaitGraph::Deadlock());
  EXPECT_EQ(deadlock.ranks, (std::set{0, 1, 2}));
  EXPECT_FALSE(deadlock.may_grow);
}

TEST(WaitGraph, OnlyConflictingLocksBlock) {
  std::vector states{Needing({}), Needing({{0}})};
  states[0].wanted_locks = {{"a", false}};
  states[1].held_locks = {{"a", false}, {"b", true}};
  EXPECT_TRUE(Deadlocked(states).empty());
  states[0].wanted_locks = {{"a", true}};
  EXPECT_FALSE(Deadlocked(states).empty());
}

}  // namespace
}  // namespace limpid::tools

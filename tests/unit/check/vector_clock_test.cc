#include "check/vector_clock.h"

#include <gtest/gtest.h>

namespace limpid::check {
namespace {

VectorClock Of(std::vector<VectorClock::Time> times) {
  VectorClock clock;
  clock.Merge(times);
  return clock;
}

TEST(VectorClock, MergingKeepsTheLaterOfEachRank) {
  VectorClock clock = Of({3, 1});
  clock.Merge(Of({2, 4, 0, 5}).times());
  EXPECT_EQ(clock, Of({3, 4, 0, 5}));
  EXPECT_EQ(clock[9], 0U);
}

TEST(VectorClock, RanksWithoutEventsTakeNoRoom) {
  EXPECT_TRUE(Of({0, 0}).bytes().empty());
  EXPECT_EQ(Of({0, 7, 0}).times().size(), 2U);
}

TEST(VectorClock, ItSurvivesTheWireAndIgnoresAPartOfATime) {
  const VectorClock clock = Of({1, 0, VectorClock::kLatest});
  EXPECT_EQ(VectorClock::FromBytes(clock.bytes()), clock);
  EXPECT_EQ(VectorClock::FromBytes(clock.bytes().first(7)), Of({1}));
}

TEST(VectorClock, ItNeverOutgrowsAFragment) {
  VectorClock clock;
  clock.Raise(VectorClock::kMaxRanks, 1);
  EXPECT_TRUE(clock.times().empty());
  const std::vector<std::byte> bytes(8 * size_t{VectorClock::kMaxRanks});
  EXPECT_EQ(std::ssize(VectorClock::FromBytes(bytes).times()), VectorClock::kMaxRanks);
}

}  // namespace
}  // namespace limpid::check

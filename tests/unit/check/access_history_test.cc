#include "check/rma/access_history.h"

#include <gtest/gtest.h>

#include <random>

namespace limpid::check::rma {
namespace {

using mpi::OpCode;
using Offsets = std::vector<Address>;
constexpr Address kBase = 4096;
constexpr int kTarget = 0;

Use Access(int rank, Effect effect, VectorClock::Time completed = VectorClock::kNever) {
  return {.rank = rank,
          .effect = effect,
          .element_size = 4,
          .completed = std::make_shared<Completion>(Moment{rank, completed})};
}

constexpr Effect kPut{Effect::Kind::kPut};
constexpr Effect kGet{Effect::Kind::kGet};
constexpr Effect Accumulate(OpCode op) { return {Effect::Kind::kAccumulate, op}; }

VectorClock After(int rank, VectorClock::Time time) {
  VectorClock clock;
  clock.Raise(rank, time);
  return clock;
}

struct History : AccessHistory {
  History() : AccessHistory(kTarget) {}

  // Returns where it races.
  Offsets Add(Address start, size_t size, const Use& use, const VectorClock& clock = {}) {
    Offsets races;
    AccessHistory::Add(BytesAt(kBase + start, size), use, clock,
                       [&](const Use&, const Use&, Address at) { races.push_back(at - kBase); });
    return races;
  }
};

TEST(AccessHistory, OnlySharedBytesWithAWriteRace) {
  History history;
  history.Add(8, 8, Access(1, kGet));
  EXPECT_EQ(history.Add(0, 12, Access(2, kGet)), Offsets{});
  EXPECT_EQ(history.Add(16, 4, Access(3, kPut)), Offsets{});
  EXPECT_EQ(history.Add(15, 1, Access(3, kPut)), Offsets{15});
}

TEST(AccessHistory, ACompletionOrdersOnlyThoseWhoHaveHeardOfIt) {
  for (const VectorClock::Time heard : {4, 5}) {
    History history;
    history.Add(0, 4, Access(1, kPut, 5));
    EXPECT_EQ(history.Add(0, 4, Access(2, kGet), After(1, heard)).empty(), heard == 5);
  }
}

TEST(AccessHistory, AccumulatesNeedOneOperationAndTheSameElements) {
  const auto race = [](const Use& later) {
    History history;
    history.Add(0, 8, Access(1, Accumulate(OpCode::kSum)));
    return !history.Add(0, 8, later).empty();
  };
  Use shifted = Access(2, Accumulate(OpCode::kSum));
  EXPECT_FALSE(race(shifted));
  shifted.phase = 2;
  EXPECT_TRUE(race(shifted));
  EXPECT_TRUE(race(Access(2, Accumulate(OpCode::kMax))));
  EXPECT_FALSE(race(Access(2, Accumulate(OpCode::kNoOp))));
  EXPECT_TRUE(race(Access(2, kGet)));
}

TEST(AccessHistory, ARaceIsCertainIfNothingCouldHaveOrderedIt) {
  Use ended = Access(1, kPut, 5);
  Use later = Access(2, kPut);
  EXPECT_TRUE(IsCertainRace(Access(1, kPut), later));
  EXPECT_FALSE(IsCertainRace(ended, later));
  ended.active_epoch = later.active_epoch = 3;
  EXPECT_TRUE(IsCertainRace(ended, later));
}

TEST(AccessHistory, ItsSizeFollowsTheWindowAndNotTheRunTime) {
  History history;
  for (VectorClock::Time time = 1; time <= 1000; ++time)
    history.Add(Address{time} % 4 * 8, 8, Access(1, kGet, time));
  EXPECT_EQ(history.segments(), 4U);
  EXPECT_EQ(history.Add(0, 32, Access(2, kPut)).size(), 4U);
  EXPECT_EQ(history.segments(), 1U);
}

TEST(AccessHistory, ItForgetsExactlyWhatItIsTold) {
  History history;
  history.Add(0, 12, Access(1, kPut));
  history.Add(20, 4, Access(1, kPut, 1));
  history.Forget(BytesAt(kBase + 4, 4));
  history.ShrinkTo(2);
  EXPECT_EQ(history.Add(0, 24, Access(2, kGet)), (Offsets{0, 8}));
}

// Up to the first race, against a list of all accesses.
TEST(AccessHistory, ItFindsWhatComparingAllPairsFinds) {
  struct Past {
    Address start;
    Address end;
    Use use;
  };
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    History history;
    std::vector<Past> past;
    std::array<VectorClock, 4> clocks;
    bool races = false;
    for (VectorClock::Time time = 1; time < 40 && !races; ++time) {
      const int rank = 1 + static_cast<int>(random() % 3);
      while (random() % 4 != 0) clocks[rank].Merge(clocks[random() % 4].times());
      const Address start = random() % 32;
      const Past now{start, start + 1 + random() % 8,
                     Access(rank, random() % 3 == 0 ? kPut : kGet, time)};
      races = std::ranges::any_of(past, [&](const Past& then) {
        return then.start < now.end && now.start < then.end &&
               (then.use.is_write() || now.use.is_write()) &&
               then.use.completed->moment.time > clocks[rank][then.use.rank];
      });
      ASSERT_EQ(!history.Add(start, now.end - start, now.use, clocks[rank]).empty(), races) << seed;
      past.push_back(now);
      clocks[rank].Raise(rank, time);
    }
  }
}

}  // namespace
}  // namespace limpid::check::rma

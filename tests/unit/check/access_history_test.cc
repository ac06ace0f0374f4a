#include "check/rma/access_history.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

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
          .completed = mpi::Make<Completion>(Moment{rank, completed})};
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
    AccessHistory::Add(mpi::Blocks::Of(BytesAt(kBase + start, size)), use, clock,
                       [&](const Use&, const Use&, Address at) { races.push_back(at - kBase); });
    return races;
  }

  // Changes the bytes that are not zero.
  Offsets Store(Address start, const std::vector<std::byte>& now, const Use& store,
                const VectorClock& clock = {}) {
    Offsets races;
    const std::vector<std::byte> before(now.size());
    AddStore({kBase + start, kBase + start + now.size(), before.data(), now.data()}, store, clock,
             [&](const Use&, const Use&, Address at) { races.push_back(at - kBase); });
    return races;
  }
};

Use OwnStore(VectorClock::Time time) {
  Use store = Access(kTarget, {}, time);
  store.is_store = true;
  return store;
}

Use InEpoch(Use use) {
  use.active_epoch = 1;
  return use;
}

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
  const auto memory_after = [&](VectorClock::Time first, VectorClock::Time last) {
    for (VectorClock::Time time = first; time <= last; ++time)
      history.Add(Address{time} % 4 * 8, 8, Access(1, kGet, time));
    return history.memory();
  };
  const size_t early = memory_after(1, 10);
  EXPECT_EQ(memory_after(11, 1000), early);
  EXPECT_EQ(history.Add(0, 32, Access(2, kPut)).size(), 4U);
}

TEST(AccessHistory, AnArrayThatIsFilledPieceByPieceTakesNoMoreThanAtOnce) {
  History at_once;
  at_once.Add(0, 8192, Access(1, kPut));
  History by_piece;
  const Use put = Access(1, kPut);
  for (Address start = 0; start < 8192; start += 8) by_piece.Add(start, 8, put);
  EXPECT_EQ(by_piece.memory(), at_once.memory());
  by_piece.Forget(BytesAt(kBase, 8192));
  EXPECT_EQ(by_piece.memory(), 0U);
}

TEST(AccessHistory, ItForgetsExactlyWhatItIsTold) {
  History history;
  history.Add(0, 12, Access(1, kPut));
  history.Add(20, 4, Access(1, kPut, 1));
  history.Forget(BytesAt(kBase + 4, 4));
  history.ShrinkTo(history.memory());
  EXPECT_EQ(history.Add(0, 24, Access(2, kGet)), (Offsets{0, 8}));
}

TEST(AccessHistory, AFilledArrayTakesLittleRoomAndKeepsItsUnchangedBytes) {
  std::vector<std::byte> doubles(8000);
  for (size_t byte = 7; byte < doubles.size(); byte += 8) doubles[byte] = std::byte{1};
  History history;
  history.Store(0, doubles, OwnStore(1));
  EXPECT_EQ(history.Add(0, 8000, Access(1, kGet), After(kTarget, 1)), Offsets{});
  EXPECT_LT(history.memory(), 2000U);
  EXPECT_EQ(history.Add(4000, 7, Access(2, kGet)), Offsets{});
  EXPECT_EQ(history.Add(4000, 4000, Access(2, kGet)), Offsets{4007});
}

// The model has, for each byte, the last write and the reads since. Races do not end a run.
TEST(AccessHistory, StoresRaceExactlyInTheBytesThatTheyChanged) {
  constexpr Address kFirst = 1000;  // Across the border of two blocks.
  constexpr size_t kSize = 48;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    History history;
    std::array<std::vector<Use>, kSize> model;
    std::array<VectorClock, 3> clocks;
    for (VectorClock::Time time = 1; time < 200; ++time) {
      const int rank = random() % 2 == 0 ? kTarget : 1 + static_cast<int>(random() % 2);
      while (random() % 3 != 0) clocks[rank].Merge(clocks[random() % 3].times());
      const Use use = rank == kTarget
                          ? OwnStore(time)
                          : InEpoch(Access(rank, random() % 4 == 0 ? kPut : kGet, time));
      const size_t start = random() % (kSize - 12);
      std::vector<std::byte> used(1 + random() % 12);
      std::set<Address> racing;
      for (size_t i = 0; i < used.size(); ++i) {
        if (use.is_store && random() % 2 == 0) continue;
        used[i] = std::byte{1};
        std::vector<Use>& uses = model[start + i];
        const auto races = [&](const Use& earlier) {
          return (earlier.is_write() || use.is_write()) &&
                 !earlier.completed->moment.IsKnownTo(clocks[rank]);
        };
        if (std::ranges::any_of(uses, races)) racing.insert(kFirst + start + i);
        if (use.is_write()) uses.clear();
        uses.push_back(use);
      }
      const Offsets found = use.is_store
                                ? history.Store(kFirst + start, used, use, clocks[rank])
                                : history.Add(kFirst + start, used.size(), use, clocks[rank]);
      ASSERT_EQ(found.empty(), racing.empty()) << seed << " at " << time;
      ASSERT_TRUE(std::ranges::includes(racing, std::set(found.begin(), found.end()))) << seed;
      clocks[rank].Raise(rank, time);
    }
  }
}

TEST(AccessHistory, BlocksThatOverlapRaceWithThemselves) {
  for (const mpi::Count stride : {-8, -4, 0, 4, 8}) {
    History history;
    bool races = false;
    history.AccessHistory::Add({kBase, 3, stride, 8}, Access(1, kPut), {},
                               [&](const Use&, const Use&, Address) { races = true; });
    EXPECT_EQ(races, std::abs(stride) < 8) << stride;
  }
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

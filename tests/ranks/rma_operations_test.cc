#include <array>

#include "tests/ranks/test_window.h"

namespace limpid::test {

INSTANTIATE_TEST_SUITE_P(Flavors, Rma, testing::ValuesIn(kFlavors));

namespace {

TEST_P(Rma, PutAndGetOfAllSizes) {
  for (const int count : {1, 2048, 2049, 100'000}) {
    const TestWindow window(GetParam(), count);
    const Ints sent = Numbers(count, Rank());
    Ints fetched(count);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    MPI_Put(sent.data(), count, MPI_INT, Next(), window.At(Next()), count, MPI_INT, window);
    MPI_Put(sent.data(), count, MPI_INT, MPI_PROC_NULL, 0, count, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Get(fetched.data(), count, MPI_INT, Next(), window.At(Next()), count, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    EXPECT_EQ(window.contents(), Numbers(count, Previous()));
    EXPECT_EQ(fetched, sent);
  }
}

TEST_P(Rma, AccumulatesFromAllRanksAreAtomic) {
  constexpr int kCount = 3000;
  constexpr int kRounds = 5;
  const TestWindow window(GetParam(), 2 * kCount);
  const Committed every_second(Strided(kCount, 2));
  const Committed every_third(Strided(kCount, 3));
  const Ints ones(3L * kCount, 1);
  MPI_Win_fence(0, window);
  for (int round = 0; round < kRounds; ++round) {
    MPI_Accumulate(ones.data(), 1, every_third, 0, window.At(0), 1, every_second, MPI_SUM, window);
    MPI_Accumulate(ones.data(), 2 * kCount, MPI_INT, 0, window.At(0), 2 * kCount, MPI_INT, MPI_SUM,
                   window);
  }
  MPI_Win_fence(0, window);
  for (int i = 0; Rank() == 0 && i < 2 * kCount; ++i)
    EXPECT_EQ(window.memory()[i], kRounds * Size() * (2 - i % 2));
}

TEST_P(Rma, AccumulatesFromOneOriginStayInOrder) {
  const TestWindow window(GetParam(), 1);
  const Ints values = Numbers(600, Rank());
  Ints previous(values.size());
  MPI_Win_lock(MPI_LOCK_SHARED, Next(), 0, window);
  for (size_t i = 0; i < values.size(); ++i) {
    MPI_Fetch_and_op(&values[i], &previous[i], MPI_INT, Next(), window.At(Next()), MPI_REPLACE,
                     window);
  }
  MPI_Win_unlock(Next(), window);
  EXPECT_TRUE(std::equal(previous.begin() + 1, previous.end(), values.begin()));
}

TEST_P(Rma, FetchAndAddHandsOutEachTicketOnce) {
  constexpr int kTickets = 50;
  const TestWindow window(GetParam(), 1);
  Ints taken(static_cast<size_t>(kTickets) * Size());
  const int one = 1;
  MPI_Win_lock_all(0, window);
  for (int i = 0; i < kTickets; ++i) {
    int ticket = -1;
    MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, window.At(0), MPI_SUM, window);
    MPI_Win_flush_local(0, window);
    ++taken.at(ticket);
  }
  MPI_Win_unlock_all(window);
  MPI_Allreduce(MPI_IN_PLACE, taken.data(), kTickets * Size(), MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(taken, Ints(taken.size(), 1));
}

TEST_P(Rma, CompareAndSwapHasOneWinner) {
  const TestWindow window(GetParam(), 1);
  const int mine = Rank() + 1;
  int seen = 0;  // Both the expected value and the result.
  MPI_Win_fence(0, window);
  MPI_Compare_and_swap(&mine, &seen, &seen, MPI_INT, 0, window.At(0), window);
  MPI_Win_fence(0, window);
  int winner = window.memory()[0];
  MPI_Bcast(&winner, 1, MPI_INT, 0, MPI_COMM_WORLD);
  EXPECT_NE(winner, 0);
  EXPECT_EQ(seen, winner == mine ? 0 : winner);
}

// The target is idle in some rounds, and may then do the work, and outside MPI in others.
TEST_P(Rma, EachAccessHappensOnceWhoeverDoesIt) {
  constexpr int kRounds = 60;
  const TestWindow window(GetParam(), 1);
  const int target = Size() - 1;
  const int one = 1;
  for (int round = 0; round < kRounds; ++round) {
    if (Rank() == 0) {
      int old = -1;
      MPI_Win_lock(round % 2 == 0 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, target, 0, window);
      MPI_Fetch_and_op(&one, &old, MPI_INT, target, window.At(target), MPI_SUM, window);
      MPI_Win_unlock(target, window);
      EXPECT_EQ(old, round);
    } else {
      for (const double end = MPI_Wtime() + round % 12 * 1e-6; MPI_Wtime() < end;) continue;
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  EXPECT_EQ(window.memory()[0], Rank() == target ? kRounds : 0);
}

TEST_P(Rma, RequestForms) {
  constexpr int kCount = 5000;
  const TestWindow window(GetParam(), kCount);
  const Ints sent = Numbers(kCount, Rank());
  const Ints ones(kCount, 1);
  Ints fetched(kCount);
  const MPI_Aint at = window.At(Next());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, Next(), 0, window);
  MPI_Rput(sent.data(), kCount, MPI_INT, Next(), at, kCount, MPI_INT, window, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_flush(Next(), window);
  MPI_Rget(fetched.data(), kCount, MPI_INT, Next(), at, kCount, MPI_INT, window, &request);
  for (int done = 0; done == 0;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  EXPECT_EQ(fetched, sent);
  MPI_Raccumulate(ones.data(), kCount, MPI_INT, Next(), at, kCount, MPI_INT, MPI_SUM, window,
                  &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Rget_accumulate(nullptr, -1, MPI_DATATYPE_NULL, fetched.data(), kCount, MPI_INT, Next(), at,
                      kCount, MPI_INT, MPI_NO_OP, window, &request);
  MPI_Win_flush_local_all(window);
  EXPECT_EQ(fetched.back(), sent.back() + 1);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_unlock(Next(), window);
}

TEST_P(Rma, GetAccumulateOfPaddedPairs) {
  struct Pair {
    double value;
    int index;
  };
  constexpr int kCount = 1000;  // 12 bytes each do not divide a fragment.
  const TestWindow window(GetParam(), kCount * sizeof(Pair) / sizeof(int));
  const std::vector<Pair> mine(kCount, {1.5 + Rank(), Rank()});
  std::vector<Pair> old(kCount, {-1, -1});
  MPI_Win_fence(0, window);
  MPI_Get_accumulate(mine.data(), kCount, MPI_DOUBLE_INT, old.data(), kCount, MPI_DOUBLE_INT, 0,
                     window.At(0), kCount, MPI_DOUBLE_INT, MPI_MAXLOC, window);
  MPI_Win_fence(0, window);
  for (int i = 0; i < kCount; ++i) {
    EXPECT_TRUE(old[i].value == 0 || old[i].value == 1.5 + old[i].index);
    EXPECT_TRUE(Rank() != 0 || window.memory()[4 * i + 2] == Size() - 1);
  }
}

// The description of the first type spans fragments; the many others make the target forget it.
TEST_P(Rma, LargeAndShortLivedTargetTypes) {
  constexpr int kBlocks = 2000;
  const TestWindow window(GetParam(), 5 * kBlocks);
  Ints starts(kBlocks);
  for (int i = 0; i < kBlocks; ++i) starts[i] = 5 * i + i * i % 3;
  MPI_Datatype indexed = MPI_DATATYPE_NULL;
  MPI_Type_create_indexed_block(kBlocks, 1, starts.data(), MPI_INT, &indexed);
  const Committed scattered(indexed);
  const Ints sent = Numbers(kBlocks, Rank());
  Ints fetched(kBlocks);
  Ints pairs(600);
  MPI_Win_fence(0, window);
  MPI_Put(sent.data(), kBlocks, MPI_INT, Next(), window.At(Next()), 1, scattered, window);
  MPI_Win_fence(0, window);
  for (size_t i = 0; i < 300; ++i) {
    MPI_Get(&pairs[2 * i], 2, MPI_INT, Next(), window.At(Next()), 1,
            Committed(Strided(2, starts[i + 1])), window);
  }
  MPI_Get(fetched.data(), kBlocks, MPI_INT, Next(), window.At(Next()), 1, scattered, window);
  MPI_Win_fence(0, window);
  EXPECT_EQ(fetched, sent);
  for (size_t i = 0; i < 300; ++i) EXPECT_EQ(pairs[2 * i + 1], sent[i + 1]);
}

// Network adapters have atomics of their own for these.
TEST_P(Rma, AtomicsOnWordsOf64Bits) {
  constexpr int64_t kStep = int64_t{1} << 40;
  const TestWindow window(GetParam(), 6);
  const int64_t own = kStep * (Rank() + 1);
  const int64_t zero = 0;
  std::array<int64_t, 2> old{-1, -1};
  MPI_Win_fence(0, window);
  MPI_Fetch_and_op(&kStep, old.data(), MPI_INT64_T, 0, window.At(0), MPI_SUM, window);
  MPI_Accumulate(&own, 1, MPI_INT64_T, 0, window.At(0, 2), 1, MPI_INT64_T, MPI_MAX, window);
  MPI_Compare_and_swap(&own, &zero, &old[1], MPI_INT64_T, 0, window.At(0, 4), window);
  MPI_Win_fence(0, window);
  std::array<int64_t, 3> words{};
  MPI_Get_accumulate(nullptr, 0, MPI_INT64_T, words.data(), 3, MPI_INT64_T, 0, window.At(0), 3,
                     MPI_INT64_T, MPI_NO_OP, window);
  MPI_Win_fence(0, window);
  EXPECT_EQ(words[0], kStep * Size());
  EXPECT_EQ(words[1], kStep * Size());
  EXPECT_EQ(old[1], words[2] == own ? 0 : words[2]);
  MPI_Allreduce(MPI_IN_PLACE, old.data(), 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(old[0], kStep * Size() * (Size() - 1) / 2);
}

TEST_P(Rma, GetIntoTheWindow) {
  const TestWindow window(GetParam(), 2);
  window.memory()[0] = 10 + Rank();
  MPI_Win_fence(0, window);
  MPI_Get(&window.memory()[1], 1, MPI_INT, Next(), window.At(Next()), 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  EXPECT_EQ(window.memory()[1], 10 + Next());
}

}  // namespace
}  // namespace limpid::test

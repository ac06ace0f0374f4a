#include <sched.h>

#include <array>

#include "tests/ranks/test_window.h"

namespace limpid::test {
namespace {

MPI_Group GroupOf(int rank) {
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 1, &rank, &group);
  MPI_Group_free(&world);
  return group;
}

TEST_P(Rma, PostStartCompleteWait) {
  const TestWindow window(GetParam(), 1);
  MPI_Group origin = GroupOf(Previous());
  MPI_Group target = GroupOf(Next());
  for (int round = 1; round <= 6; ++round) {
    const int assertion = round % 3 == 0 ? MPI_MODE_NOCHECK : 0;
    MPI_Win_post(origin, assertion, window);
    if (assertion != 0) MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_start(target, assertion, window);
    MPI_Put(&round, 1, MPI_INT, Next(), window.At(Next()), 1, MPI_INT, window);
    MPI_Win_complete(window);
    if (round % 2 == 0) MPI_Win_wait(window);
    for (int done = 1 - round % 2; done == 0;) MPI_Win_test(window, &done);
    EXPECT_EQ(window.memory()[0], round);
  }
  MPI_Group_free(&origin);
  MPI_Group_free(&target);
}

TEST_P(Rma, ExclusiveLocksExcludeReadersAndWriters) {
  constexpr int kRounds = 20;
  const TestWindow window(GetParam(), 2);
  std::array<int, 2> values{};
  for (int round = 0; round < kRounds; ++round) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    for (int i = 0; i < 2; ++i) {
      MPI_Get(&values[i], 1, MPI_INT, 0, window.At(0, i), 1, MPI_INT, window);
      MPI_Win_flush(0, window);
      ++values[i];
      MPI_Put(&values[i], 1, MPI_INT, 0, window.At(0, i), 1, MPI_INT, window);
      MPI_Win_flush_all(window);
    }
    MPI_Win_unlock(0, window);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    MPI_Get(values.data(), 2, MPI_INT, 0, window.At(0), 2, MPI_INT, window);
    MPI_Win_unlock(0, window);
    EXPECT_EQ(values[0], values[1]);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_lock(MPI_LOCK_SHARED, Rank(), MPI_MODE_NOCHECK, window);
  EXPECT_EQ(window.memory()[1], Rank() == 0 ? kRounds * Size() : 0);
  MPI_Win_unlock(Rank(), window);
}

// Rank 0 holds a shared lock until rank 2 has had one, while rank 1 waits for an exclusive lock.
TEST_P(Rma, AWaitingWriterDoesNotDeadlockReaders) {
  if (Size() < 3) GTEST_SKIP() << "needs three ranks";
  const TestWindow window(GetParam(), 1);
  int value = 1;
  if (Rank() == 0) MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
  MPI_Barrier(MPI_COMM_WORLD);
  if (Rank() == 0) MPI_Recv(&value, 1, MPI_INT, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (Rank() == 1) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Put(&value, 1, MPI_INT, 0, window.At(0), 1, MPI_INT, window);
  }
  if (Rank() == 2) {
    for (const double start = MPI_Wtime(); MPI_Wtime() < start + 0.02;) sched_yield();
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    MPI_Get(&value, 1, MPI_INT, 0, window.At(0), 1, MPI_INT, window);
    MPI_Win_flush(0, window);
    EXPECT_EQ(value, 0);
    MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  if (Rank() < 3) MPI_Win_unlock(0, window);
}

// The unified model lets a target poll its window, which races with the remote write by design.
[[gnu::no_sanitize_thread]] int AwaitNonzero(const volatile int& flag) {
  while (flag == 0) {
  }
  return flag;
}

TEST_P(Rma, ATargetOutsideMpiStillServes) {
  if (Size() < 2) GTEST_SKIP() << "needs two ranks";
  constexpr int kCount = 100'000;  // More than the transport holds.
  const TestWindow window(GetParam(), kCount);
  if (Rank() == 0) {
    EXPECT_EQ(AwaitNonzero(window.memory()[0]), 1);
  } else if (Rank() == 1) {
    const Ints sent = Numbers(kCount - 1, 1);
    Ints fetched(sent.size());
    const int one = 1;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Put(sent.data(), kCount - 1, MPI_INT, 0, window.At(0, 1), kCount - 1, MPI_INT, window);
    MPI_Win_flush(0, window);
    MPI_Get(fetched.data(), kCount - 1, MPI_INT, 0, window.At(0, 1), kCount - 1, MPI_INT, window);
    MPI_Win_flush(0, window);
    MPI_Accumulate(&one, 1, MPI_INT, 0, window.At(0), 1, MPI_INT, MPI_REPLACE, window);
    MPI_Win_unlock(0, window);
    EXPECT_EQ(fetched, sent);
  }
}

TEST_P(Rma, WrongSynchronizationIsRefused) {
  const TestWindow window(GetParam(), 1);
  MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
  int value = 0;
  const auto get = [&] { return MPI_Get(&value, 1, MPI_INT, 0, window.At(0), 1, MPI_INT, window); };
  EXPECT_EQ(get(), MPI_ERR_RMA_SYNC);
  EXPECT_EQ(MPI_Win_unlock(0, window), MPI_ERR_RMA_SYNC);
  EXPECT_EQ(MPI_Win_flush(0, window), MPI_ERR_RMA_SYNC);
  EXPECT_EQ(MPI_Win_complete(window), MPI_ERR_RMA_SYNC);
  EXPECT_EQ(MPI_Win_wait(window), MPI_ERR_RMA_SYNC);
  EXPECT_EQ(MPI_Win_lock(0, 0, 0, window), MPI_ERR_LOCKTYPE);
  EXPECT_EQ(MPI_Win_lock(MPI_LOCK_SHARED, Size(), 0, window), MPI_ERR_RANK);
  EXPECT_EQ(MPI_Win_fence(MPI_MODE_NOCHECK, window), MPI_ERR_ASSERT);
  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
  EXPECT_EQ(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window), MPI_ERR_RMA_SYNC);
  EXPECT_EQ(MPI_Win_lock_all(0, window), MPI_ERR_RMA_SYNC);
  EXPECT_EQ(MPI_Win_fence(0, window), MPI_ERR_RMA_SYNC);
  MPI_Win handle = window;
  EXPECT_EQ(MPI_Win_free(&handle), MPI_ERR_RMA_SYNC);
  MPI_Win_unlock(0, window);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_fence(0, window);
  EXPECT_EQ(get(), MPI_SUCCESS);
  EXPECT_EQ(MPI_Win_lock_all(0, window), MPI_ERR_RMA_SYNC);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  EXPECT_EQ(get(), MPI_ERR_RMA_SYNC);
}

TEST_P(Rma, BadOperationsAreRefusedAndWriteNothing) {
  const TestWindow window(GetParam(), 2);
  MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
  const Ints ones(3, 1);
  const MPI_Aint at = window.At(Next());
  MPI_Win_lock_all(0, window);
  // Only the target of a dynamic window may know, and then the flush tells.
  const int put = MPI_Put(ones.data(), 3, MPI_INT, Next(), at, 3, MPI_INT, window);
  EXPECT_EQ(put + MPI_Win_flush(Next(), window), MPI_ERR_RMA_RANGE);
  EXPECT_EQ(MPI_Put(ones.data(), 2, MPI_INT, Next(), at, 1, MPI_INT, window), MPI_ERR_TRUNCATE);
  EXPECT_EQ(MPI_Accumulate(ones.data(), 1, MPI_INT, Next(), at, 1, MPI_FLOAT, MPI_SUM, window),
            MPI_ERR_TYPE);
  EXPECT_EQ(MPI_Accumulate(ones.data(), 1, MPI_INT, Next(), at, 1, MPI_INT, MPI_NO_OP, window),
            MPI_ERR_OP);
  float real = 1;
  float old = 0;
  EXPECT_EQ(MPI_Fetch_and_op(&real, &old, MPI_FLOAT, Next(), at, MPI_BOR, window), MPI_ERR_OP);
  EXPECT_EQ(MPI_Compare_and_swap(&real, &real, &old, MPI_FLOAT, Next(), at, window), MPI_ERR_TYPE);
  MPI_Win_unlock_all(window);
  MPI_Win_fence(0, window);
  EXPECT_EQ(window.contents(), Ints(2));
}

TEST_P(Rma, ALongPutThatEndsOutsideWritesNothing) {
  constexpr int kCount = 5000;
  const TestWindow window(GetParam(), kCount);
  MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
  const Ints ones(kCount, 1);
  MPI_Win_lock_all(0, window);
  const int put =
      MPI_Put(ones.data(), kCount, MPI_INT, Next(), window.At(Next(), 1), kCount, MPI_INT, window);
  EXPECT_EQ(put + MPI_Win_flush(Next(), window), MPI_ERR_RMA_RANGE);
  MPI_Win_unlock_all(window);
  MPI_Win_fence(0, window);
  EXPECT_EQ(window.contents(), Ints(kCount));
}

TEST_P(Rma, Attributes) {
  const TestWindow window(GetParam(), 3);
  const bool dynamic = GetParam() == MPI_WIN_FLAVOR_DYNAMIC;
  const auto attribute = [&](int key) {
    void* value = nullptr;
    int found = 0;
    MPI_Win_get_attr(window, key, static_cast<void*>(&value), &found);
    return value;
  };
  EXPECT_EQ(attribute(MPI_WIN_BASE), dynamic ? MPI_BOTTOM : window.memory().data());
  EXPECT_EQ(*static_cast<MPI_Aint*>(attribute(MPI_WIN_SIZE)), dynamic ? 0 : 12);
  EXPECT_EQ(*static_cast<int*>(attribute(MPI_WIN_CREATE_FLAVOR)), GetParam());
  EXPECT_EQ(*static_cast<int*>(attribute(MPI_WIN_MODEL)), MPI_WIN_UNIFIED);
}

TEST(Windows, SharedPartsAreContiguous) {
  MPI_Comm host = ThisHost();
  int* mine = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_allocate_shared(Rank(host) * MPI_Aint{sizeof(int)}, 1, MPI_INFO_NULL, host,
                          static_cast<void*>(&mine), &window);
  std::fill_n(mine, Rank(host), Rank(host));
  MPI_Win_fence(0, window);
  int* first = nullptr;
  MPI_Aint size = -1;
  int unit = 0;
  MPI_Win_shared_query(window, MPI_PROC_NULL, &size, &unit, static_cast<void*>(&first));
  EXPECT_EQ(size, Size(host) == 1 ? 0 : sizeof(int));
  for (int rank = 1; rank < Size(host); first += rank++)
    EXPECT_EQ(Ints(first, first + rank), Ints(rank, rank));
  MPI_Win_free(&window);
  MPI_Comm_free(&host);
}

TEST(Windows, AnEmptyPartThatStandsAloneHasNoAddress) {
  MPI_Info info = InfoWith("alloc_shared_noncontig", "true");
  void* base = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_allocate_shared(0, 1, info, MPI_COMM_SELF, static_cast<void*>(&base), &window);
  MPI_Aint size = -1;
  int unit = 0;
  MPI_Win_shared_query(window, 0, &size, &unit, static_cast<void*>(&base));
  EXPECT_EQ(base, nullptr);
  MPI_Win_free(&window);
  MPI_Info_free(&info);
}

TEST(Windows, SharingAcrossHostsIsAnError) {
  const ErrorsReturn errors;
  void* mine = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  const int code = MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                                           static_cast<void*>(&mine), &window);
  EXPECT_EQ(code, IsOnOneHost() ? MPI_SUCCESS : MPI_ERR_RMA_SHARED);
  if (code == MPI_SUCCESS) MPI_Win_free(&window);
}

TEST(Windows, DetachedMemoryIsOutOfReach) {
  const TestWindow window(MPI_WIN_FLAVOR_DYNAMIC, 4);
  MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
  const auto get = [&] {
    int value = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, Next(), 0, window);
    const int code = MPI_Get(&value, 1, MPI_INT, Next(), window.At(Next(), 3), 1, MPI_INT, window) +
                     MPI_Win_unlock(Next(), window);
    MPI_Barrier(MPI_COMM_WORLD);
    return code;
  };
  EXPECT_EQ(get(), MPI_SUCCESS);
  EXPECT_EQ(MPI_Win_attach(window, &window.memory()[3], 4), MPI_ERR_RMA_ATTACH);
  MPI_Win_detach(window, window.memory().data());
  EXPECT_EQ(get(), MPI_ERR_RMA_RANGE);
  EXPECT_EQ(MPI_Win_attach(window, &window.memory()[3], 4), MPI_SUCCESS);
  EXPECT_EQ(get(), MPI_SUCCESS);
}

TEST(Windows, AllRanksLearnThatOneAskedForTooMuch) {
  const ErrorsReturn errors_return;
  void* base = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  const MPI_Aint size = Rank() == Size() - 1 ? MPI_Aint{1} << 60 : 8;
  EXPECT_EQ(
      MPI_Win_allocate(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&base), &window),
      MPI_ERR_NO_MEM);
}

}  // namespace
}  // namespace limpid::test

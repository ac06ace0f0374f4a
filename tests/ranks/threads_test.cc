
#include "tests/ranks/test_window.h"

namespace limpid::test {
namespace {

constexpr int kThreads = 4;

// Runs only in a job that the environment variable THREADS has put at MPI_THREAD_MULTIPLE.
class Threads : public testing::Test {
 protected:
  void SetUp() override {
    int level = 0;
    MPI_Query_thread(&level);
    if (level != MPI_THREAD_MULTIPLE) GTEST_SKIP();
  }

  template <class Work>
  static void OnEachThread(const Work& work) {
    std::vector<std::thread> threads;
    threads.reserve(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) threads.emplace_back(work, thread);
    for (std::thread& thread : threads) thread.join();
  }
};

TEST_F(Threads, WakeEachOther) {
  OnEachThread([](int thread) {
    for (int round = 0; round < 100; ++round) {
      int value = round;
      if (thread % 2 == 0) MPI_Ssend(&value, 1, MPI_INT, 0, thread, MPI_COMM_SELF);
      if (thread % 2 == 1)
        MPI_Recv(&value, 1, MPI_INT, 0, thread - 1, MPI_COMM_SELF, MPI_STATUS_IGNORE);
      EXPECT_EQ(value, round);
    }
  });
}

TEST_F(Threads, RunCollectivesOnTheirOwnCommunicators) {
  std::vector<MPI_Comm> comms(kThreads);
  for (MPI_Comm& comm : comms) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  OnEachThread([&](int thread) {
    for (int round = 0; round < 20; ++round) {
      MPI_Comm copy = MPI_COMM_NULL;
      MPI_Comm_dup(comms[thread], &copy);
      Ints sums(5000, thread);
      MPI_Allreduce(MPI_IN_PLACE, sums.data(), 5000, MPI_INT, MPI_SUM, copy);
      EXPECT_EQ(sums.back(), thread * Size());
      MPI_Comm_free(&copy);
    }
  });
  for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
}

TEST_F(Threads, ShareAnEpoch) {
  constexpr int kRounds = 100;
  const TestWindow window(MPI_WIN_FLAVOR_CREATE, 1);
  MPI_Win_lock_all(0, window);
  OnEachThread([&](int /*thread*/) {
    const int one = 1;
    for (int round = 0, last = -1; round < kRounds; ++round) {
      int ticket = -1;
      MPI_Fetch_and_op(&one, &ticket, MPI_INT, Next(), window.At(Next()), MPI_SUM, window);
      MPI_Win_flush(Next(), window);
      EXPECT_GT(ticket, last);
      last = ticket;
    }
  });
  MPI_Win_unlock_all(window);
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_EQ(window.memory()[0], kThreads * kRounds);
}

}  // namespace
}  // namespace limpid::test

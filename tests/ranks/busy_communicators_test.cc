// The optimized build moves a communicator's small collectives to shared memory once it has seen
// some use.

#include <cmath>

#include "tests/ranks/support.h"

namespace limpid::test {
namespace {

// On both sides of the limits for a cache line and for shared memory.
constexpr int kLengths[] = {0, 1, 15, 16, 30, 31, 128, 129, 256, 257};

class Busy : public testing::Test {
 protected:
  Busy() {
    MPI_Comm_split(MPI_COMM_WORLD, 0, -Rank(), &comm_);
    for (int i = 0; i < 20; ++i) MPI_Barrier(comm_);
  }
  ~Busy() override { MPI_Comm_free(&comm_); }

  MPI_Comm comm_ = MPI_COMM_NULL;
};

TEST_F(Busy, SumsRoundAsThoseOfNonblockingCalls) {
  for (const int length : kLengths) {
    std::vector<double> mine(length);
    for (int i = 0; i < length; ++i) mine[i] = std::exp((Rank() * 7 + i) % 23) * (Rank() % 3 - 0.9);
    std::vector<double> expected(length);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(mine.data(), expected.data(), length, MPI_DOUBLE, MPI_SUM, comm_, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, mine.data(), length, MPI_DOUBLE, MPI_SUM, comm_);
    EXPECT_EQ(mine, expected);
  }
}

TEST_F(Busy, AllgatherTakesOtherTypesOnEachSide) {
  for (const int length : kLengths) {
    const Committed every_other(Strided(length, 2));
    const Ints mine = Numbers(2 * length + 1, Rank(comm_));
    Ints all(length * Size());
    MPI_Allgather(mine.data(), 1, every_other, all.data(), length, MPI_INT, comm_);
    for (int i = 0; i < std::ssize(all); ++i)
      ASSERT_EQ(all[i], Numbers(1, i / length)[0] + 2 * (i % length));
  }
}

TEST_F(Busy, AlltoallInPlace) {
  for (const int length : kLengths) {
    Ints blocks = Numbers(length * Size(), Rank(comm_));
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, blocks.data(), length, MPI_INT, comm_);
    for (int i = 0; i < std::ssize(blocks); ++i)
      ASSERT_EQ(blocks[i], Numbers(1, i / length)[0] + Rank(comm_) * length + i % length);
  }
}

TEST_F(Busy, ABarrierServesPendingReceives) {
  const int rank = Rank(comm_);
  const Ints sent = Numbers(40'000, rank);
  Ints received(sent.size());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(received.data(), 40'000, MPI_INT, (rank + Size() - 1) % Size(), 0, comm_, &request);
  MPI_Send(sent.data(), 40'000, MPI_INT, (rank + 1) % Size(), 0, comm_);
  MPI_Barrier(comm_);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, Numbers(40'000, (rank + Size() - 1) % Size()));
}

TEST_F(Busy, SizesThatDifferAreAnErrorAndNoHang) {
  if (Size() == 1) GTEST_SKIP();
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  for (const int odd_one : {2, 1000}) {
    Ints values(1000, 1);
    int failures = MPI_Allreduce(MPI_IN_PLACE, values.data(), Rank() == 0 ? odd_one : 1, MPI_INT,
                                 MPI_SUM, comm_) == MPI_ERR_TRUNCATE;
    EXPECT_EQ(MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, comm_), MPI_SUCCESS);
    EXPECT_GE(failures, 2);
  }
}

}  // namespace
}  // namespace limpid::test

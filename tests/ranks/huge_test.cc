#include <algorithm>

#include "tests/ranks/support.h"

namespace limpid::test {
namespace {

// Needs about 7 GiB on two ranks, and so runs only when asked for.
TEST(DISABLED_Huge, MessagesAndPutsPastTwoGibibytes) {
  constexpr MPI_Count kBytes = (MPI_Count{1} << 31) + 4096;
  constexpr size_t kStep = 509;
  std::vector<uint64_t> data(kBytes / sizeof(uint64_t));
  const auto stamp = [&](uint64_t round) {
    for (size_t i = 0; Rank() == 0 && i < data.size(); i += kStep) data[i] = i + round;
  };
  const auto count_wrong = [&](uint64_t round) {
    size_t wrong = 0;
    for (size_t i = 0; i < data.size(); i += kStep) wrong += data[i] == i + round ? 0 : 1;
    return wrong;
  };
  ASSERT_EQ(Size(), 2);
  stamp(1);
  MPI_Status status;
  MPI_Count count = kBytes;
  if (Rank() == 0) {
    MPI_Send_c(data.data(), kBytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv_c(data.data(), kBytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count_c(&status, MPI_BYTE, &count);
  }
  EXPECT_EQ(count, kBytes);
  EXPECT_EQ(count_wrong(1), 0);

  stamp(2);
  MPI_Bcast_c(data.data(), kBytes, MPI_BYTE, 0, MPI_COMM_WORLD);
  EXPECT_EQ(count_wrong(2), 0);

  stamp(3);
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create(data.data(), Rank() == 1 ? kBytes : 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
  if (Rank() == 0) MPI_Put_c(data.data(), kBytes, MPI_BYTE, 1, 0, kBytes, MPI_BYTE, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  EXPECT_EQ(count_wrong(3), 0);
}

}  // namespace
}  // namespace limpid::test

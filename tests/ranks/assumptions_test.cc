// Corners in which programs rely on what other libraries do.

#include <array>
#include <bit>
#include <cstdint>
#include <stdexcept>

#include "tests/ranks/support.h"

namespace limpid::test {
namespace {

uint16_t Combined(uint16_t a, uint16_t b, MPI_Op op) {
  // C++20 has no type for them.
  auto first = std::bit_cast<std::array<std::byte, 2>>(a);
  auto second = std::bit_cast<std::array<std::byte, 2>>(b);
  MPI_Reduce_local(first.data(), second.data(), 1, MPI_REAL2, op);
  return std::bit_cast<uint16_t>(second);
}

TEST(Halves, RoundToEvenAndKeepTheirEdges) {
  constexpr uint16_t kOne = 0x3C00;
  constexpr uint16_t kHalfOfLastPlace = 0x1000;
  EXPECT_EQ(Combined(kOne, kOne, MPI_SUM), 0x4000);
  EXPECT_EQ(Combined(kOne, kHalfOfLastPlace, MPI_SUM), kOne);
  EXPECT_EQ(Combined(kOne + 1, kHalfOfLastPlace, MPI_SUM), kOne + 2);
  EXPECT_EQ(Combined(0x03FF, 0x0001, MPI_SUM), 0x0400);  // Subnormal numbers.
  EXPECT_EQ(Combined(0x7BFF, 0x7BFF, MPI_SUM), 0x7C00);  // Infinity.
  EXPECT_EQ(Combined(0xC000, 0x4200, MPI_PROD), 0xC600);
  EXPECT_EQ(Combined(0xC000, kOne, MPI_MIN), 0xC000);
}

TEST(Cancelling, ASendToOneselfIsSettledAtOnce) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status;
  int flag = 0;
  MPI_Issend(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
  MPI_Cancel(&request);
  MPI_Request_get_status(request, &flag, &status);
  if (flag == 0) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  MPI_Wait(&request, &status);
  int is_cancelled = 0;
  MPI_Test_cancelled(&status, &is_cancelled);
  EXPECT_EQ(is_cancelled, flag);
}

TEST(UserOperations, AnExceptionInTheBackgroundIsAnErrorOfItsRequest) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  static bool has_thrown = false;
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(
      [](void*, void*, int*, MPI_Datatype*) {
        has_thrown = true;
        throw std::runtime_error("no");
      },
      1, &op);
  int value = 1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, op, comm, &request);
  MPI_Barrier(MPI_COMM_WORLD);
  const int code = MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(code, has_thrown ? MPI_ERR_OP : MPI_SUCCESS);
  EXPECT_EQ(std::uncaught_exceptions(), 0);
  MPI_Op_free(&op);
  MPI_Comm_free(&comm);
}

}  // namespace
}  // namespace limpid::test

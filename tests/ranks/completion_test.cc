#include <array>

#include "tests/ranks/support.h"

namespace limpid::test {
namespace {

// Three receives from this rank itself, which the test completes one by one.
class Completion : public testing::Test {
 protected:
  Completion() {
    for (int i = 0; i < 3; ++i)
      MPI_Irecv(&values_[i], 1, MPI_INT, 0, i, MPI_COMM_SELF, &requests_[i]);
  }

  static void Send(int tag) {
    const int value = 10 + tag;
    MPI_Ssend(&value, 1, MPI_INT, 0, tag, MPI_COMM_SELF);
  }

  std::array<int, 3> values_{};
  std::array<MPI_Request, 3> requests_{};
  std::array<MPI_Status, 3> statuses_{};
  std::array<int, 3> indices_{};
  int flag_ = -1;
  int index_ = -1;
  int count_ = -1;
};

TEST_F(Completion, Any) {
  MPI_Testany(3, requests_.data(), &index_, &flag_, statuses_.data());
  EXPECT_EQ(flag_, 0);
  EXPECT_EQ(index_, MPI_UNDEFINED);
  for (const int tag : {2, 0, 1}) {
    Send(tag);
    MPI_Request_get_status_any(3, requests_.data(), &index_, &flag_, MPI_STATUS_IGNORE);
    EXPECT_EQ(index_, tag);
    MPI_Waitany(3, requests_.data(), &index_, statuses_.data());
    EXPECT_EQ(index_, tag);
    EXPECT_EQ(statuses_[0].MPI_TAG, tag);
    EXPECT_EQ(values_[tag], 10 + tag);
  }
  MPI_Testany(3, requests_.data(), &index_, &flag_, statuses_.data());
  EXPECT_EQ(flag_, 1);
  EXPECT_EQ(index_, MPI_UNDEFINED);
}

TEST_F(Completion, Some) {
  MPI_Testsome(3, requests_.data(), &count_, indices_.data(), statuses_.data());
  EXPECT_EQ(count_, 0);
  Send(0);
  Send(2);
  MPI_Request_get_status_some(3, requests_.data(), &count_, indices_.data(), MPI_STATUSES_IGNORE);
  EXPECT_EQ(count_, 2);
  MPI_Waitsome(3, requests_.data(), &count_, indices_.data(), statuses_.data());
  EXPECT_EQ(count_, 2);
  EXPECT_EQ(indices_[1], 2);
  EXPECT_EQ(statuses_[1].MPI_TAG, 2);
  Send(1);
  MPI_Testsome(3, requests_.data(), &count_, indices_.data(), MPI_STATUSES_IGNORE);
  EXPECT_EQ(count_, 1);
  MPI_Waitsome(3, requests_.data(), &count_, indices_.data(), MPI_STATUSES_IGNORE);
  EXPECT_EQ(count_, MPI_UNDEFINED);
}

TEST_F(Completion, AllOrNothing) {
  Send(0);
  MPI_Testall(3, requests_.data(), &flag_, statuses_.data());
  EXPECT_EQ(flag_, 0);
  MPI_Request_get_status(requests_[0], &flag_, statuses_.data());
  EXPECT_EQ(flag_, 1);
  EXPECT_EQ(values_[0], 10);
  EXPECT_NE(requests_[0], MPI_REQUEST_NULL);
  Send(1);
  Send(2);
  MPI_Request_get_status_all(3, requests_.data(), &flag_, MPI_STATUSES_IGNORE);
  EXPECT_EQ(flag_, 1);
  MPI_Testall(3, requests_.data(), &flag_, statuses_.data());
  EXPECT_EQ(flag_, 1);
  EXPECT_EQ(values_, (std::array{10, 11, 12}));
  EXPECT_EQ(requests_[2], MPI_REQUEST_NULL);
}

TEST_F(Completion, ErrorsGoIntoTheStatuses) {
  const ErrorsReturn errors_return;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  Send(0);
  Send(1);
  Send(2);
  MPI_Wait(&requests_[1], MPI_STATUS_IGNORE);
  MPI_Irecv(&values_[1], 1, MPI_INT, Rank(), 0, comm, &requests_[1]);
  MPI_Send(indices_.data(), 2, MPI_INT, Rank(), 0, comm);
  MPI_Comm_free(&comm);
  for (MPI_Status& status : statuses_) status.MPI_ERROR = -1;
  EXPECT_EQ(MPI_Waitall(3, requests_.data(), statuses_.data()), MPI_ERR_IN_STATUS);
  EXPECT_EQ(statuses_[0].MPI_ERROR, MPI_SUCCESS);
  EXPECT_EQ(statuses_[1].MPI_ERROR, MPI_ERR_TRUNCATE);
  EXPECT_EQ(statuses_[2].MPI_ERROR, MPI_SUCCESS);
}

TEST(Status, FieldsRoundTrip) {
  MPI_Status status;
  MPI_Status_set_source(&status, 3);
  MPI_Status_set_tag(&status, 4);
  MPI_Status_set_error(&status, MPI_ERR_IO);
  MPI_Status_set_cancelled(&status, 1);
  MPI_Status_set_elements_c(&status, MPI_INT, MPI_Count{1} << 33);
  std::array<int, 4> fields{};
  MPI_Status_get_source(&status, fields.data());
  MPI_Status_get_tag(&status, &fields[1]);
  MPI_Status_get_error(&status, &fields[2]);
  MPI_Test_cancelled(&status, &fields[3]);
  EXPECT_EQ(fields, (std::array{3, 4, MPI_ERR_IO, 1}));
  MPI_Count count = 0;
  MPI_Get_count_c(&status, MPI_DOUBLE, &count);
  EXPECT_EQ(count, MPI_Count{1} << 32);
  EXPECT_EQ(CountIn(status), MPI_UNDEFINED);
}

}  // namespace
}  // namespace limpid::test

#include "tests/ranks/forms.h"

namespace limpid::test {
namespace {

using Partitioned = InEachForm;
IN_BOTH_WIDTHS(Partitioned);

TEST_P(Partitioned, TheSidesMayCutTheDataDifferently) {
  for (const int unit : {1, 3000}) {
    Ints out(size_t{12} * unit);
    Ints in(2 * out.size(), -1);
    MPI_Datatype spaced = MPI_DATATYPE_NULL;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Request requests[2];
    CALL(Psend_init, out.data(), 4, MPI_Count{3} * unit, MPI_INT, Next(), 5, MPI_COMM_WORLD,
         MPI_INFO_NULL, &requests[0]);
    CALL(Precv_init, in.data(), 3, MPI_Count{4} * unit, Committed(spaced), Previous(), 5,
         MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
    for (int round = 0; round < 2; ++round) {
      MPI_Startall(2, requests);
      std::iota(out.begin(), out.end(), round);
      MPI_Pready_range(2, 3, requests[0]);
      int arrived = 0;
      while (arrived == 0) MPI_Parrived(requests[1], 2, &arrived);
      EXPECT_EQ(in[in.size() - 2], out.back());
      MPI_Parrived(requests[1], 1, &arrived);
      EXPECT_EQ(arrived, 0);
      MPI_Barrier(MPI_COMM_WORLD);
      const int second = 1;
      MPI_Pready_list(1, &second, requests[0]);
      MPI_Pready(0, requests[0]);
      MPI_Status statuses[2];
      MPI_Waitall(2, requests, statuses);
      EXPECT_EQ(CountIn(statuses[1]), 12 * unit);
      for (size_t i = 0; i < in.size(); ++i) ASSERT_EQ(in[i], i % 2 == 0 ? out[i / 2] : -1);
    }
    for (MPI_Request& request : requests) MPI_Request_free(&request);
  }
}

TEST_P(Partitioned, MisuseIsRefused) {
  const ErrorsReturn errors;
  Ints data(2);
  MPI_Request send = MPI_REQUEST_NULL;
  CALL(Psend_init, data.data(), 2, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_INFO_NULL,
       &send);
  EXPECT_EQ(MPI_Pready(0, send), MPI_ERR_REQUEST);
  MPI_Start(&send);
  EXPECT_EQ(MPI_Pready(2, send), MPI_ERR_ARG);
  EXPECT_EQ(MPI_Pready_range(0, 1, send), MPI_SUCCESS);
  EXPECT_EQ(MPI_Pready(1, send), MPI_ERR_ARG);
  EXPECT_EQ(MPI_Parrived(send, 0, data.data()), MPI_ERR_REQUEST);
  MPI_Wait(&send, MPI_STATUS_IGNORE);
  MPI_Request_free(&send);
}

using Exchanges = InEachForm;
IN_BOTH_WIDTHS(Exchanges);

TEST_P(Exchanges, NeedNotBlock) {
  for (const int count : kCounts) {
    Ints data = Numbers(count, Rank());
    Ints in(count);
    MPI_Status status;
    CALL(Isendrecv, data.data(), count, MPI_INT, Next(), 1, in.data(), count, MPI_INT, Previous(),
         1, MPI_COMM_WORLD, &request_);
    MPI_Wait(&request_, &status);
    EXPECT_EQ(in, Numbers(count, Previous()));
    EXPECT_EQ(status.MPI_SOURCE, Previous());
    CALL(Isendrecv_replace, data.data(), count, MPI_INT, Previous(), 2, Next(), 2, MPI_COMM_WORLD,
         &request_);
    Finish();
    EXPECT_EQ(data, Numbers(count, Next()));
  }
}

class SendBuffers : public InEachForm {
 protected:
  static constexpr int kLarge = 10'000;

  static int SendToSelf(MPI_Comm comm) {
    return CALL(Bsend, Numbers(kLarge, 1).data(), kLarge, MPI_INT, Rank(comm), 0, comm);
  }

  // A flush was started after one SendToSelf.
  void ExpectFlushToNeedTheReceive(MPI_Comm comm) {
    int done = 1;
    MPI_Test(&request_, &done, MPI_STATUS_IGNORE);
    EXPECT_EQ(done, 0);
    Ints in(kLarge);
    MPI_Recv(in.data(), kLarge, MPI_INT, Rank(comm), 0, comm, MPI_STATUS_IGNORE);
    EXPECT_EQ(in, Numbers(kLarge, 1));
    Finish();
  }

  void* address_ = nullptr;
  EitherOut size_;
};
IN_BOTH_WIDTHS(SendBuffers);

TEST_P(SendBuffers, ACommunicatorsComesBeforeTheProcesss) {
  const ErrorsReturn errors;
  char small[8];
  CALL(Buffer_attach, MPI_BUFFER_AUTOMATIC, 0);
  CALL(Comm_attach_buffer, MPI_COMM_WORLD, small, sizeof small);
  EXPECT_EQ(SendToSelf(MPI_COMM_WORLD), MPI_ERR_BUFFER);
  MPI_Comm_flush_buffer(MPI_COMM_WORLD);
  CALL(Comm_detach_buffer, MPI_COMM_WORLD, &address_, size_);
  EXPECT_EQ(address_, small);
  EXPECT_EQ(size_.value(), 8);

  EXPECT_EQ(SendToSelf(MPI_COMM_WORLD), MPI_SUCCESS);
  MPI_Buffer_iflush(&request_);
  ExpectFlushToNeedTheReceive(MPI_COMM_WORLD);
  MPI_Buffer_flush();
  CALL(Buffer_detach, &address_, size_);
  EXPECT_EQ(address_, MPI_BUFFER_AUTOMATIC);

  CALL(Comm_attach_buffer, MPI_COMM_WORLD, MPI_BUFFER_AUTOMATIC, 0);
  SendToSelf(MPI_COMM_WORLD);
  MPI_Comm_iflush_buffer(MPI_COMM_WORLD, &request_);
  ExpectFlushToNeedTheReceive(MPI_COMM_WORLD);
  CALL(Comm_detach_buffer, MPI_COMM_WORLD, &address_, size_);
}

TEST_P(SendBuffers, ASessionsServesItsCommunicators) {
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Info info = InfoWith("thread_level", "MPI_THREAD_SINGLE");
  MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Info_free(&info);
  MPI_Group self = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Group_from_session_pset(session, "mpi://SELF", &self);
  MPI_Comm_create_from_group(self, "self", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
  EXPECT_EQ(SendToSelf(comm), MPI_ERR_BUFFER);
  CALL(Session_attach_buffer, session, MPI_BUFFER_AUTOMATIC, 0);
  EXPECT_EQ(SendToSelf(comm), MPI_SUCCESS);
  MPI_Session_iflush_buffer(session, &request_);
  ExpectFlushToNeedTheReceive(comm);
  MPI_Session_flush_buffer(session);
  CALL(Session_detach_buffer, session, &address_, size_);
  MPI_Comm_free(&comm);
  MPI_Group_free(&self);
  MPI_Session_finalize(&session);
}

// Its callbacks write their initials.
class GeneralizedRequests : public testing::Test {
 protected:
  GeneralizedRequests() {
    const auto query = [](void* calls, MPI_Status* status) {
      *static_cast<std::string*>(calls) += 'q';
      return MPI_Status_set_elements_x(status, MPI_INT, 7);
    };
    const auto free = [](void* calls) {
      *static_cast<std::string*>(calls) += 'f';
      return MPI_SUCCESS;
    };
    const auto cancel = [](void* calls, int complete) {
      *static_cast<std::string*>(calls) += complete != 0 ? 'C' : 'c';
      return MPI_SUCCESS;
    };
    MPI_Grequest_start(query, free, cancel, &calls_, &request_);
  }

  std::string calls_;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

TEST_F(GeneralizedRequests, EndWhenTheUserSays) {
  int done = 1;
  MPI_Test(&request_, &done, MPI_STATUS_IGNORE);
  EXPECT_EQ(done, 0);
  MPI_Cancel(&request_);
  MPI_Grequest_complete(request_);
  MPI_Request_get_status(request_, &done, MPI_STATUS_IGNORE);
  MPI_Status status;
  MPI_Wait(&request_, &status);
  EXPECT_EQ(CountIn(status), 7);
  EXPECT_EQ(calls_, "cqqf");
}

TEST_F(GeneralizedRequests, AFreedOneLivesUntilItIsComplete) {
  MPI_Request copy = request_;
  MPI_Request_free(&request_);
  EXPECT_EQ(calls_, "");
  MPI_Grequest_complete(copy);
  EXPECT_EQ(calls_, "f");
}

}  // namespace
}  // namespace limpid::test

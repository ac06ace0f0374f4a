#include <array>
#include <climits>

#include "tests/ranks/support.h"

namespace limpid::test {
namespace {

using BlockingSend = int (*)(const void*, int, MPI_Datatype, int, int, MPI_Comm);
using RequestSend = int (*)(const void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request*);

class PointToPoint : public testing::Test {
 protected:
  PointToPoint() { MPI_Buffer_attach(space_.data(), static_cast<int>(space_.size())); }

  ~PointToPoint() override {
    void* address = nullptr;
    int size = 0;
    MPI_Buffer_detach(&address, &size);
    EXPECT_EQ(address, space_.data());
    EXPECT_EQ(size, space_.size());
  }

  // Posts the receive first, as a ready send demands.
  template <class Send>
  static void PassAroundRing(const Send& send) {
    for (const int count : kCounts) {
      Ints received(count);
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Irecv(received.data(), count, MPI_INT, Previous(), count, MPI_COMM_WORLD, &request);
      MPI_Barrier(MPI_COMM_WORLD);
      send(Numbers(count, Rank()).data(), count);
      MPI_Status status;
      MPI_Wait(&request, &status);
      EXPECT_EQ(received, Numbers(count, Previous()));
      EXPECT_EQ(status.MPI_SOURCE, Previous());
      EXPECT_EQ(status.MPI_TAG, count);
      EXPECT_EQ(CountIn(status), count);
      EXPECT_EQ(request, MPI_REQUEST_NULL);
    }
  }

 private:
  std::vector<char> space_ = std::vector<char>(400'000);
};

TEST_F(PointToPoint, BlockingModes) {
  for (const BlockingSend send : {MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend}) {
    PassAroundRing([&](const int* data, int count) {
      send(data, count, MPI_INT, Next(), count, MPI_COMM_WORLD);
    });
  }
}

TEST_F(PointToPoint, NonblockingModes) {
  for (const RequestSend send : {MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend}) {
    PassAroundRing([&](const int* data, int count) {
      MPI_Request request = MPI_REQUEST_NULL;
      send(data, count, MPI_INT, Next(), count, MPI_COMM_WORLD, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    });
  }
}

TEST_F(PointToPoint, PersistentModesRestart) {
  for (const RequestSend prepare :
       {MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init, MPI_Rsend_init}) {
    for (const int count : {3, 5000}) {
      Ints sent(count);
      Ints received(count);
      std::array<MPI_Request, 2> requests{};
      MPI_Recv_init(received.data(), count, MPI_INT, Previous(), 0, MPI_COMM_WORLD,
                    requests.data());
      prepare(sent.data(), count, MPI_INT, Next(), 0, MPI_COMM_WORLD, &requests[1]);
      for (int round = 0; round < 3; ++round) {
        std::iota(sent.begin(), sent.end(), Numbers(1, Rank() + round)[0]);
        MPI_Startall(1, requests.data());
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Start(&requests[1]);
        MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
        EXPECT_EQ(received, Numbers(count, Previous() + round));
      }
      MPI_Status status;
      MPI_Wait(requests.data(), &status);  // Inactive.
      EXPECT_EQ(status.MPI_SOURCE, MPI_ANY_SOURCE);
      for (MPI_Request& request : requests) MPI_Request_free(&request);
    }
  }
}

TEST_F(PointToPoint, SynchronousSendWaitsForItsReceive) {
  const int sent = 7;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Issend(&sent, 1, MPI_INT, Next(), 0, MPI_COMM_WORLD, &request);
  MPI_Probe(Previous(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  int done = 1;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  EXPECT_FALSE(done);
  MPI_Barrier(MPI_COMM_WORLD);
  int received = 0;
  MPI_Recv(&received, 1, MPI_INT, Previous(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, sent);
}

TEST_F(PointToPoint, BufferedSendNeedsNoReceiveButNeedsRoom) {
  const ErrorsReturn errors_return;
  Ints data = Numbers(110'000, Rank());
  EXPECT_EQ(MPI_Bsend(data.data(), 110'000, MPI_INT, Next(), 0, MPI_COMM_WORLD), MPI_ERR_BUFFER);
  EXPECT_EQ(MPI_Bsend(data.data(), 90'000, MPI_INT, Next(), 0, MPI_COMM_WORLD), MPI_SUCCESS);
  data.resize(90'000);
  MPI_Recv(data.data(), 90'000, MPI_INT, Previous(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  EXPECT_EQ(data, Numbers(90'000, Previous()));
}

TEST_F(PointToPoint, MessagesDoNotOvertakeAcrossProtocols) {
  const Ints data = Numbers(40'000, Rank());
  std::vector<MPI_Request> requests;
  for (int round = 0; round < 4; ++round) {
    for (const int count : kCounts) {
      MPI_Isend(data.data(), count, MPI_INT, Next(), round, MPI_COMM_WORLD,
                &requests.emplace_back());
    }
  }
  Ints received(data.size());
  for (size_t i = 0; i < requests.size(); ++i) {
    MPI_Status status;
    MPI_Recv(received.data(), 40'000, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
             &status);
    EXPECT_EQ(CountIn(status), kCounts[i % std::size(kCounts)]);
    EXPECT_EQ(status.MPI_TAG, i / std::size(kCounts));
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

TEST_F(PointToPoint, EarliestMatchingReceiveWins) {
  const std::array<std::pair<int, int>, 4> patterns = {{{MPI_ANY_SOURCE, 5},
                                                        {Previous(), 5},
                                                        {MPI_ANY_SOURCE, MPI_ANY_TAG},
                                                        {Previous(), MPI_ANY_TAG}}};
  Ints received(4);
  std::array<MPI_Request, 4> requests{};
  for (int i = 0; i < 4; ++i) {
    MPI_Irecv(&received[i], 1, MPI_INT, patterns[i].first, patterns[i].second, MPI_COMM_WORLD,
              &requests[i]);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; i < 4; ++i) MPI_Send(&i, 1, MPI_INT, Next(), 5, MPI_COMM_WORLD);
  MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
  EXPECT_EQ(received, (Ints{0, 1, 2, 3}));
}

TEST_F(PointToPoint, LongMessagesOfOddSizesGoToAndFro) {
  const int partner = Rank() ^ 1;
  if (partner == Size()) GTEST_SKIP();
  for (const int count : {8191, 8193, 50'001}) {
    Ints data = Rank() < partner ? Numbers(count, 0) : Ints(count);
    if (Rank() < partner) MPI_Send(data.data(), count, MPI_INT, partner, 0, MPI_COMM_WORLD);
    data.assign(count + 1, -1);
    MPI_Recv(data.data(), count + 1, MPI_INT, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (Rank() > partner) MPI_Send(data.data(), count, MPI_INT, partner, 0, MPI_COMM_WORLD);
    Ints expected = Numbers(count, 0);
    expected.push_back(-1);
    EXPECT_EQ(data, expected);
  }
}

// Between hosts, the receiver takes or drops the data that follows an offer.
TEST_F(PointToPoint, LongMessagesArriveWhetherOrNotExpected) {
  const ErrorsReturn errors_return;
  enum Receiver : uint8_t { kEarly, kLate, kShort };
  int seed = 0;
  for (const int count : {2049, 8192, 8193, 40'000}) {
    for (const Receiver kind : {kEarly, kEarly, kLate, kLate, kEarly, kShort, kEarly}) {
      const Ints sent = Numbers(count, ++seed);
      Ints received(kind == kShort ? count / 2 : count);
      MPI_Request send = MPI_REQUEST_NULL;
      MPI_Request receive = MPI_REQUEST_NULL;
      const auto post = [&] {
        MPI_Irecv(received.data(), static_cast<int>(received.size()), MPI_INT, Previous(), 0,
                  MPI_COMM_WORLD, &receive);
      };
      if (kind != kLate) post();
      MPI_Barrier(MPI_COMM_WORLD);
      MPI_Isend(sent.data(), count, MPI_INT, Next(), 0, MPI_COMM_WORLD, &send);
      if (kind == kLate) {
        MPI_Probe(Previous(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        post();
      }
      EXPECT_EQ(MPI_Wait(&receive, MPI_STATUS_IGNORE),
                kind == kShort ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
      MPI_Wait(&send, MPI_STATUS_IGNORE);
      EXPECT_EQ(received, Ints(sent.begin(), sent.begin() + std::ssize(received)));
    }
  }
}

TEST_F(PointToPoint, StridedOnEitherSide) {
  for (const int count : {3, 30'000}) {
    const Committed every_second(Strided(count, 2));
    const Committed every_third(Strided(count, 3));
    const Ints sent = Numbers(2 * count, Rank());
    Ints received(3L * count, -1);
    MPI_Sendrecv(sent.data(), 1, every_second, Next(), 0, received.data(), 1, every_third,
                 Previous(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    Ints expected(received.size(), -1);
    const Ints theirs = Numbers(2 * count, Previous());
    for (size_t i = 0; i < theirs.size() / 2; ++i) expected[3 * i] = theirs[2 * i];
    EXPECT_EQ(received, expected);
  }
}

TEST_F(PointToPoint, SendrecvReplace) {
  for (const int count : kCounts) {
    Ints data = Numbers(count, Rank());
    MPI_Sendrecv_replace(data.data(), count, MPI_INT, Next(), 0, Previous(), 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    EXPECT_EQ(data, Numbers(count, Previous()));
  }
}

TEST_F(PointToPoint, ProbeAndMatchedProbe) {
  int found = 1;
  MPI_Iprobe(MPI_ANY_SOURCE, INT_MAX, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  EXPECT_FALSE(found);
  MPI_Barrier(MPI_COMM_WORLD);
  const Ints data = Numbers(9000, Rank());
  std::array<MPI_Request, 3> requests{};
  MPI_Isend(data.data(), 9000, MPI_INT, Next(), INT_MAX, MPI_COMM_WORLD, requests.data());
  MPI_Isend(data.data(), 2, MPI_INT, Next(), INT_MAX, MPI_COMM_WORLD, &requests[1]);
  MPI_Status status;
  MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
  EXPECT_EQ(CountIn(status), 9000);
  MPI_Message first = MPI_MESSAGE_NULL;
  MPI_Message second = MPI_MESSAGE_NULL;
  MPI_Mprobe(Previous(), INT_MAX, MPI_COMM_WORLD, &first, &status);
  while (found == 0) MPI_Improbe(Previous(), INT_MAX, MPI_COMM_WORLD, &found, &second, &status);
  EXPECT_EQ(CountIn(status), 2);
  Ints small(2);
  Ints large(9000);
  MPI_Imrecv(small.data(), 2, MPI_INT, &second, &requests[2]);
  MPI_Mrecv(large.data(), 9000, MPI_INT, &first, &status);
  MPI_Waitall(3, requests.data(), MPI_STATUSES_IGNORE);
  EXPECT_EQ(small, Numbers(2, Previous()));
  EXPECT_EQ(large, Numbers(9000, Previous()));
  EXPECT_EQ(first, MPI_MESSAGE_NULL);
}

TEST_F(PointToPoint, NullPeerTouchesNothing) {
  MPI_Status status;
  MPI_Sendrecv(nullptr, 5, MPI_INT, MPI_PROC_NULL, 0, nullptr, 5, MPI_INT, MPI_PROC_NULL, 0,
               MPI_COMM_WORLD, &status);
  EXPECT_EQ(status.MPI_SOURCE, MPI_PROC_NULL);
  EXPECT_EQ(status.MPI_TAG, MPI_ANY_TAG);
  EXPECT_EQ(CountIn(status), 0);
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Mprobe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, &message, &status);
  EXPECT_EQ(message, MPI_MESSAGE_NO_PROC);
  int untouched = 3;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Imrecv(&untouched, 1, MPI_INT, &message, &request);
  MPI_Wait(&request, &status);
  EXPECT_EQ(status.MPI_SOURCE, MPI_PROC_NULL);
  EXPECT_EQ(untouched, 3);
}

bool CancelAndWait(MPI_Request& request) {
  MPI_Cancel(&request);
  MPI_Status status;
  MPI_Wait(&request, &status);
  int cancelled = 0;
  MPI_Test_cancelled(&status, &cancelled);
  return cancelled != 0;
}

TEST_F(PointToPoint, CancelTakesBackWhatIsUnmatched) {
  Ints data(9000, 4);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(data.data(), 1, MPI_INT, Previous(), 1, MPI_COMM_WORLD, &request);
  EXPECT_TRUE(CancelAndWait(request));
  EXPECT_EQ(data[0], 4);
  for (const int count : {1, 9000}) {
    MPI_Issend(data.data(), count, MPI_INT, Next(), 2, MPI_COMM_WORLD, &request);
    EXPECT_TRUE(CancelAndWait(request));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  int found = 1;
  MPI_Iprobe(Previous(), 2, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  EXPECT_FALSE(found);
}

TEST_F(PointToPoint, CancelLeavesWhatIsMatched) {
  const int sent = 6;
  int received = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, Previous(), 0, MPI_COMM_WORLD, &request);
  MPI_Ssend(&sent, 1, MPI_INT, Next(), 0, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_FALSE(CancelAndWait(request));
  EXPECT_EQ(received, sent);
}

TEST_F(PointToPoint, FreedRequestsStillDeliver) {
  const Ints sent = Numbers(9000, Rank());
  Ints received(9000);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(sent.data(), 9000, MPI_INT, Next(), 0, MPI_COMM_WORLD, &request);
  MPI_Request_free(&request);
  MPI_Recv(received.data(), 9000, MPI_INT, Previous(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, Numbers(9000, Previous()));
  if (IsDebugBuild()) return;  // It warns of the rest.
  int early = 0;
  MPI_Irecv(&early, 1, MPI_INT, Previous(), 1, MPI_COMM_WORLD, &request);
  MPI_Request_free(&request);
  MPI_Ssend(sent.data(), 1, MPI_INT, Next(), 1, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_EQ(early, received[0]);
}

TEST_F(PointToPoint, TruncationKeepsThePrefix) {
  const ErrorsReturn errors_return;
  for (const int count : {4, 9000}) {
    const Ints sent = Numbers(count, Rank());
    Ints received(count, -1);
    EXPECT_EQ(MPI_Sendrecv(sent.data(), count, MPI_INT, Next(), 0, received.data(), count - 1,
                           MPI_INT, Previous(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
              MPI_ERR_TRUNCATE);
    Ints expected = Numbers(count, Previous());
    expected.back() = -1;
    EXPECT_EQ(received, expected);
  }
}

TEST_F(PointToPoint, FloodLosesNothing) {
  constexpr int kMessages = 3000;
  const Ints sent = Numbers(kMessages + 50, Rank());
  std::vector<MPI_Request> requests(kMessages);
  for (int i = 0; i < kMessages; ++i)
    MPI_Isend(&sent[i], 50, MPI_INT, 0, i, MPI_COMM_WORLD, &requests[i]);
  for (int source = 0; Rank() == 0 && source < Size(); ++source) {
    for (int i = kMessages - 1; i >= 0; --i) {
      std::array<int, 50> received{};
      MPI_Recv(received.data(), 50, MPI_INT, source, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      EXPECT_EQ(received.back(), Numbers(1, source)[0] + i + 49);
    }
  }
  MPI_Waitall(kMessages, requests.data(), MPI_STATUSES_IGNORE);
}

}  // namespace
}  // namespace limpid::test

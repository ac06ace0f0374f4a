#include <utility>

#include "tests/ranks/forms.h"

namespace limpid::test {
namespace {

// What `from` has for `to`, both ranks of the world.
int Token(int from, int to) { return 100 * from + to; }

// Each test runs on the world, and then on an intercommunicator.
class CollectiveForms : public InEachForm {
 protected:
  template <class Body>
  void OnBothKinds(const Body& body) {
    peers_.resize(Size());
    std::iota(peers_.begin(), peers_.end(), 0);
    root_ = Size() - 1;
    is_root_ = Rank() == root_;
    body(MPI_COMM_WORLD);
    if (Size() == 1) return;
    const Sides sides;
    peers_.resize(Sides::remote_size());
    std::iota(peers_.begin(), peers_.end(), Sides::RemoteWorldRank(0));
    root_ = Sides::is_low() ? Sides::remote_size() - 1 : is_root_ ? MPI_ROOT : MPI_PROC_NULL;
    body(sides.inter);
  }

  template <class Value>
  Ints ForPeers(const Value& value) const {
    Ints values;
    for (const int peer : peers_) values.push_back(value(peer));
    return values;
  }
  Ints Outgoing() const {
    return ForPeers([](int peer) { return Token(Rank(), peer); });
  }
  Ints Incoming() const {
    return ForPeers([](int peer) { return Token(peer, Rank()); });
  }
  Ints Each(int value) const { return Ints(peers_.size(), value); }
  Ints Backwards(int unit = 1) const {
    return ForPeers([&](int peer) { return (peers_.back() - peer) * unit; });
  }
  static Ints Reversed(const Ints& values) { return {values.rbegin(), values.rend()}; }
  int PeerSum() const { return std::accumulate(peers_.begin(), peers_.end(), 0); }

  Ints peers_;  // By their ranks in the world, whose last is the root.
  int root_ = 0;
  bool is_root_ = false;
  const int me_ = Rank();
};
IN_ALL_LAUNCHES(CollectiveForms);

TEST_P(CollectiveForms, Broadcast) {
  OnBothKinds([&](MPI_Comm comm) {
    Ints data = Numbers(5000, Rank());
    COLLECTIVE(Bcast, Ibcast, data.data(), 5000, MPI_INT, root_, comm);
    EXPECT_EQ(data, Numbers(5000, root_ >= 0 ? Size() - 1 : Rank()));
  });
}

TEST_P(CollectiveForms, Gathers) {
  OnBothKinds([&](MPI_Comm comm) {
    const Either ones = Each(1);
    const Either places = Backwards();
    Ints all = Each(-1);
    COLLECTIVE(Gather, Igather, &me_, 1, MPI_INT, all.data(), 1, MPI_INT, root_, comm);
    EXPECT_EQ(all, is_root_ ? peers_ : Each(-1));
    COLLECTIVE(Gatherv, Igatherv, &me_, 1, MPI_INT, all.data(), ones, places, MPI_INT, root_, comm);
    EXPECT_EQ(all, is_root_ ? Reversed(peers_) : Each(-1));
    COLLECTIVE(Allgather, Iallgather, &me_, 1, MPI_INT, all.data(), 1, MPI_INT, comm);
    EXPECT_EQ(all, peers_);
    COLLECTIVE(Allgatherv, Iallgatherv, &me_, 1, MPI_INT, all.data(), ones, places, MPI_INT, comm);
    EXPECT_EQ(all, Reversed(peers_));
  });
}

TEST_P(CollectiveForms, Scatters) {
  OnBothKinds([&](MPI_Comm comm) {
    const Either ones = Each(1);
    const Either places = Backwards();
    const Ints all = Outgoing();
    const Ints reversed = Reversed(all);
    Ints mine(2, -1);
    COLLECTIVE(Scatter, Iscatter, all.data(), 1, MPI_INT, mine.data(), 1, MPI_INT, root_, comm);
    COLLECTIVE(Scatterv, Iscatterv, reversed.data(), ones, places, MPI_INT, &mine[1], 1, MPI_INT,
               root_, comm);
    EXPECT_EQ(mine, Ints(2, root_ >= 0 ? Token(Size() - 1, Rank()) : -1));
  });
}

TEST_P(CollectiveForms, AllToAll) {
  OnBothKinds([&](MPI_Comm comm) {
    const Either ones = Each(1);
    const Either places = Backwards();
    const Either bytes = Backwards(sizeof(int));
    const std::vector<MPI_Datatype> types(peers_.size(), MPI_INT);
    const Ints out = Outgoing();
    const Ints reversed = Reversed(out);
    Ints in = Each(-1);
    COLLECTIVE(Alltoall, Ialltoall, out.data(), 1, MPI_INT, in.data(), 1, MPI_INT, comm);
    EXPECT_EQ(in, Incoming());
    COLLECTIVE(Alltoallv, Ialltoallv, reversed.data(), ones, places, MPI_INT, in.data(), ones,
               places, MPI_INT, comm);
    EXPECT_EQ(std::exchange(in, Each(-1)), Reversed(Incoming()));
    COLLECTIVE(Alltoallw, Ialltoallw, reversed.data(), ones, bytes, types.data(), in.data(), ones,
               bytes, types.data(), comm);
    EXPECT_EQ(in, Reversed(Incoming()));
  });
}

TEST_P(CollectiveForms, Reductions) {
  OnBothKinds([&](MPI_Comm comm) {
    int sum = -1;
    COLLECTIVE(Reduce, Ireduce, &me_, &sum, 1, MPI_INT, MPI_SUM, root_, comm);
    EXPECT_EQ(std::exchange(sum, -1), is_root_ ? PeerSum() : -1);
    COLLECTIVE(Allreduce, Iallreduce, &me_, &sum, 1, MPI_INT, MPI_SUM, comm);
    EXPECT_EQ(sum, PeerSum());

    const int each = static_cast<int>(peers_.size());  // So that both sides have as many in all.
    const Either counts = Ints(Size(comm), each);
    const Ints data(static_cast<size_t>(each) * Size(comm), Rank());
    Ints part = Each(-1);
    COLLECTIVE(Reduce_scatter, Ireduce_scatter, data.data(), part.data(), counts, MPI_INT, MPI_SUM,
               comm);
    EXPECT_EQ(part, Each(PeerSum()));
    COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, data.data(), part.data(), each, MPI_INT,
               MPI_MAX, comm);
    EXPECT_EQ(part, Each(peers_.back()));
  });
}

TEST_P(CollectiveForms, Scans) {
  int sum = Rank();
  COLLECTIVE(Scan, Iscan, MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(sum, Rank() * (Rank() + 1) / 2);
  COLLECTIVE(Exscan, Iexscan, &me_, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(sum, Rank() * (Rank() - 1) / 2);
}

// On a ring of one or two, both neighbours are the same rank.
TEST_P(CollectiveForms, Neighborhoods) {
  const int size = Size();
  const int periodic = 1;
  MPI_Comm ring = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &ring);
  const Either ones{1, 1};
  const Either swapped{1, 0};
  const MPI_Aint bytes[] = {0, sizeof(int)};
  const MPI_Datatype types[] = {MPI_INT, MPI_INT};
  const Ints out{Token(Rank(), 0), Token(Rank(), 1)};
  const Ints expected{Token(Previous(), 1), Token(Next(), 0)};
  Ints in(2);
  COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, &me_, 1, MPI_INT, in.data(), 1, MPI_INT,
             ring);
  EXPECT_EQ(in, (Ints{Previous(), Next()}));
  COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, &me_, 1, MPI_INT, in.data(), ones, swapped,
             MPI_INT, ring);
  EXPECT_EQ(in, (Ints{Next(), Previous()}));
  COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, out.data(), 1, MPI_INT, in.data(), 1, MPI_INT,
             ring);
  EXPECT_EQ(in, expected);
  const Either straight{0, 1};
  COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, out.data(), ones, straight, MPI_INT,
             in.data(), ones, swapped, MPI_INT, ring);
  EXPECT_EQ(in, Reversed(expected));
  COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, out.data(), ones, bytes, types, in.data(),
             ones, bytes, types, ring);
  EXPECT_EQ(in, expected);
  MPI_Comm_free(&ring);
}

TEST(PendingCollectives, APersistentOneSeesNewDataAndOutlivesItsType) {
  Ints data(6);
  Ints sums(6, -1);
  MPI_Request requests[2];
  MPI_Allreduce_init(data.data(), sums.data(), 1, Committed(Strided(3, 2)), MPI_SUM, MPI_COMM_WORLD,
                     MPI_INFO_NULL, &requests[0]);
  MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
  for (int round = 1; round <= 3; ++round) {
    std::fill(data.begin(), data.end(), round);
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    const int sum = round * Size();
    EXPECT_EQ(sums, (Ints{sum, -1, sum, -1, sum, -1}));
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

TEST(PendingCollectives, GoOnWhileTheRankWaitsForSomethingElse) {
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
  int token = 0;
  if (Rank() != 0) MPI_Recv(&token, 1, MPI_INT, Previous(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&barrier, MPI_STATUS_IGNORE);
  ++token;
  if (Next() != 0) MPI_Send(&token, 1, MPI_INT, Next(), 0, MPI_COMM_WORLD);
  EXPECT_EQ(token, Rank() + 1);
}

TEST(PendingCollectives, ManyCompleteInAnyOrder) {
  constexpr int kMany = 60;
  Ints values(kMany, Rank());
  std::vector<MPI_Request> requests(kMany);
  for (int i = 0; i < kMany; ++i)
    MPI_Ibcast(&values[i], 1, MPI_INT, i % Size(), MPI_COMM_WORLD, &requests[i]);
  for (int i = kMany; i-- > 0;) {
    MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    EXPECT_EQ(values[i], i % Size());
  }
}

TEST(PendingCollectives, CanBeFreedOnlyOnceTheyAreDone) {
  const ErrorsReturn errors;
  MPI_Request request = MPI_REQUEST_NULL;
  int done = 0;
  if (Rank() != 0) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  EXPECT_EQ(MPI_Cancel(&request), MPI_ERR_REQUEST);
  for (int rank = 1; Rank() == 0 && rank < Size(); ++rank) {
    EXPECT_EQ(MPI_Request_free(&request), MPI_ERR_REQUEST);
    MPI_Send(nullptr, 0, MPI_INT, rank, 0, MPI_COMM_WORLD);
  }
  while (done == 0) MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
  EXPECT_EQ(MPI_Request_free(&request), MPI_SUCCESS);
}

TEST(PendingCollectives, AnAliasIsAnErrorForAProgramThatTakesErrors) {
  const ErrorsReturn errors;
  int value = 1;
  EXPECT_EQ(MPI_Allreduce(&value, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD), MPI_ERR_BUFFER);
  EXPECT_EQ(MPI_Exscan(&value, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD), MPI_ERR_BUFFER);
  EXPECT_EQ(MPI_Allreduce(&value, &value, 0, MPI_INT, MPI_SUM, MPI_COMM_WORLD), MPI_SUCCESS);
}

}  // namespace
}  // namespace limpid::test

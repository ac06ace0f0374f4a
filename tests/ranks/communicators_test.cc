#include <sched.h>

#include "tests/ranks/forms.h"

namespace limpid::test {
namespace {

int KindOf(MPI_Comm comm) {
  int kind = 0;
  MPI_Topo_test(comm, &kind);
  return kind;
}

int Compare(MPI_Comm a, MPI_Comm b) {
  int result = 0;
  MPI_Comm_compare(a, b, &result);
  return result;
}

TEST(Topologies, DimensionsAreAsEvenAsCanBe) {
  const auto filled = [](int nodes, Ints dims) {
    MPI_Dims_create(nodes, static_cast<int>(dims.size()), dims.data());
    return dims;
  };
  EXPECT_EQ(filled(72, {0, 0}), (Ints{9, 8}));
  EXPECT_EQ(filled(360, {0, 0, 0}), (Ints{10, 6, 6}));
  EXPECT_EQ(filled(5040, {0, 0, 0}), (Ints{21, 16, 15}));
  EXPECT_EQ(filled(7, {0, 0, 0}), (Ints{7, 1, 1}));
  EXPECT_EQ(filled(24, {0, 3, 0}), (Ints{4, 3, 2}));
  EXPECT_EQ(filled(2147483647, {0, 0}), (Ints{2147483647, 1}));
  EXPECT_EQ(filled(1 << 30, Ints(30)), Ints(30, 2));
  const ErrorsReturn errors;
  Ints dims{0, 3};
  EXPECT_EQ(MPI_Dims_create(7, 2, dims.data()), MPI_ERR_DIMS);
}

TEST(Topologies, AGridAnswersForItsRanks) {
  const int rows = Size() >= 2 ? 2 : 1;
  const Ints dims{rows, Size() / rows};
  const Ints periods{0, 1};
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, dims.data(), periods.data(), 1, &grid);
  int mapped = 0;
  MPI_Cart_map(MPI_COMM_WORLD, 2, dims.data(), periods.data(), &mapped);
  ASSERT_EQ(grid == MPI_COMM_NULL, Rank() >= dims[0] * dims[1]);
  EXPECT_EQ(mapped, grid == MPI_COMM_NULL ? MPI_UNDEFINED : Rank(grid));
  if (grid == MPI_COMM_NULL) return;

  const Ints place{Rank() / dims[1], Rank() % dims[1]};
  Ints got(6);
  MPI_Cart_get(grid, 2, got.data(), &got[2], &got[4]);
  EXPECT_EQ(got, (Ints{dims[0], dims[1], 0, 1, place[0], place[1]}));
  MPI_Cartdim_get(grid, got.data());
  MPI_Cart_coords(grid, Rank(), 2, &got[1]);
  const Ints wrapped{place[0], place[1] - 3 * dims[1]};
  MPI_Cart_rank(grid, wrapped.data(), &got[3]);
  MPI_Cart_shift(grid, 0, 1, &got[4], &got[5]);
  EXPECT_EQ(got, (Ints{2, place[0], place[1], Rank(), place[0] == 0 ? MPI_PROC_NULL : place[1],
                       place[0] + 1 == rows ? MPI_PROC_NULL : Rank() + dims[1]}));
  MPI_Comm row = MPI_COMM_NULL;
  MPI_Cart_sub(grid, periods.data(), &row);
  EXPECT_EQ((Ints{KindOf(row), Rank(row), Size(row)}), (Ints{MPI_CART, place[1], dims[1]}));
  MPI_Comm_free(&row);
  MPI_Comm_free(&grid);
}

TEST(Topologies, AGraphSurvivesDuplication) {
  Ints index(Size());
  Ints edges(Size());
  for (int rank = 0; rank < Size(); ++rank) {
    index[rank] = rank + 1;
    edges[rank] = Size() - 1 - rank;
  }
  MPI_Comm original = MPI_COMM_NULL;
  MPI_Comm graph = MPI_COMM_NULL;
  MPI_Graph_create(MPI_COMM_WORLD, Size(), index.data(), edges.data(), 0, &original);
  MPI_Comm_dup(original, &graph);
  MPI_Comm_free(&original);
  Ints got(5);
  MPI_Graphdims_get(graph, got.data(), &got[1]);
  MPI_Graph_neighbors_count(graph, 0, &got[2]);
  MPI_Graph_neighbors(graph, 0, 1, &got[3]);
  MPI_Graph_map(MPI_COMM_WORLD, Size(), index.data(), edges.data(), &got[4]);
  EXPECT_EQ(got, (Ints{Size(), Size(), 1, Size() - 1, Rank()}));
  Ints index_again(Size());
  Ints edges_again(Size());
  MPI_Graph_get(graph, Size(), Size(), index_again.data(), edges_again.data());
  EXPECT_EQ(index_again, index);
  EXPECT_EQ(edges_again, edges);
  EXPECT_EQ(KindOf(graph), MPI_GRAPH);
  MPI_Comm_free(&graph);
}

TEST(Topologies, AnyRankMayNameTheEdgesOfADistributedGraph) {
  const int me = Rank();
  const int next = Next();
  const int previous = Previous();
  const int degree = 1;
  const Ints weights{10 + previous, 10 + me};
  MPI_Comm graphs[2];
  MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &previous, &degree, &me, weights.data(), MPI_INFO_NULL,
                        0, &graphs[0]);
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &previous, weights.data(), 1, &next,
                                 &weights[1], MPI_INFO_NULL, 0, &graphs[1]);
  for (MPI_Comm& graph : graphs) {
    Ints got(8);
    MPI_Dist_graph_neighbors_count(graph, got.data(), &got[1], &got[2]);
    MPI_Dist_graph_neighbors(graph, 1, &got[3], &got[4], 1, &got[5], &got[6]);
    MPI_Neighbor_allgather(&me, 1, MPI_INT, &got[7], 1, MPI_INT, graph);
    EXPECT_EQ(got, (Ints{1, 1, 1, previous, weights[0], next, weights[1], previous}));
    MPI_Comm_free(&graph);
  }
}

TEST(Topologies, TheWorldHasNone) {
  const ErrorsReturn errors;
  int value = 0;
  EXPECT_EQ(KindOf(MPI_COMM_WORLD), MPI_UNDEFINED);
  EXPECT_EQ(MPI_Cartdim_get(MPI_COMM_WORLD, &value), MPI_ERR_TOPOLOGY);
  EXPECT_EQ(MPI_Neighbor_allgather(&value, 0, MPI_INT, &value, 0, MPI_INT, MPI_COMM_WORLD),
            MPI_ERR_TOPOLOGY);
  EXPECT_EQ(MPI_Comm_remote_size(MPI_COMM_WORLD, &value), MPI_ERR_COMM);
}

TEST(Intercommunicators, NameTheOtherSide) {
  if (Size() == 1) GTEST_SKIP();
  const Sides sides;
  Ints got(3);
  MPI_Group remote = MPI_GROUP_NULL;
  MPI_Comm_test_inter(sides.inter, got.data());
  MPI_Comm_remote_size(sides.inter, &got[1]);
  MPI_Comm_remote_group(sides.inter, &remote);
  MPI_Group_rank(remote, &got[2]);
  MPI_Group_free(&remote);
  EXPECT_EQ(got, (Ints{1, Sides::remote_size(), MPI_UNDEFINED}));

  const int me = Rank();
  if (!Sides::is_low()) MPI_Send(&me, 1, MPI_INT, 0, 0, sides.inter);
  for (int i = 0; me == 0 && i < Sides::remote_size(); ++i) {
    MPI_Status status;
    MPI_Recv(got.data(), 1, MPI_INT, MPI_ANY_SOURCE, 0, sides.inter, &status);
    EXPECT_EQ(got[0], Sides::RemoteWorldRank(status.MPI_SOURCE));
  }
}

TEST(Intercommunicators, MergeSplitAndDuplicate) {
  if (Size() == 1) GTEST_SKIP();
  const Sides sides;
  MPI_Comm made[4];
  MPI_Intercomm_merge(sides.inter, Sides::is_low() ? 0 : 1, &made[0]);
  MPI_Intercomm_merge(sides.inter, Sides::is_low() ? 1 : 0, &made[1]);
  MPI_Comm_dup(sides.inter, &made[2]);
  MPI_Comm_split(sides.inter, Rank(sides.inter), 0, &made[3]);
  EXPECT_EQ(Compare(made[0], MPI_COMM_WORLD), MPI_CONGRUENT);
  EXPECT_EQ(Compare(made[1], MPI_COMM_WORLD), MPI_SIMILAR);
  EXPECT_EQ(Compare(made[2], sides.inter), MPI_CONGRUENT);
  EXPECT_EQ(Compare(made[2], sides.local), MPI_UNEQUAL);
  ASSERT_EQ(made[3] != MPI_COMM_NULL, Rank(sides.inter) < Sides::remote_size());
  if (made[3] != MPI_COMM_NULL) {
    int partner = Rank();
    MPI_Sendrecv_replace(&partner, 1, MPI_INT, 0, 0, 0, 0, made[3], MPI_STATUS_IGNORE);
    EXPECT_EQ(partner, Sides::RemoteWorldRank(Rank(sides.inter)));
  }
  for (MPI_Comm& comm : made) {
    if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
  }
}

TEST(Duplicates, MayBeUnderWayTogetherAndKeepTheirHints) {
  MPI_Info info = InfoWith("mpi_assert_no_any_tag", "true");
  MPI_Comm copies[3];
  MPI_Request requests[2];
  MPI_Comm_idup(MPI_COMM_WORLD, &copies[0], &requests[0]);
  MPI_Comm_idup_with_info(MPI_COMM_WORLD, info, &copies[1], &requests[1]);
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &copies[2]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  const Ints values{0, 1, 2};
  MPI_Request sends[3];
  for (int i = 0; i < 3; ++i) MPI_Isend(&values[i], 1, MPI_INT, Next(), 0, copies[i], &sends[i]);
  for (int i = 3; i-- > 0;) {
    int value = -1;
    MPI_Recv(&value, 1, MPI_INT, Previous(), 0, copies[i], MPI_STATUS_IGNORE);
    EXPECT_EQ(value, i);
    MPI_Info used = MPI_INFO_NULL;
    MPI_Comm_get_info(copies[i], &used);
    EXPECT_EQ(TakeValue(used, "mpi_assert_no_any_tag"), i == 0 ? "false" : "true");
    MPI_Comm_set_info(copies[i], info);
    MPI_Comm_get_info(copies[i], &used);
    EXPECT_EQ(TakeValue(used, "mpi_assert_no_any_tag"), "true");
    MPI_Comm_free(&copies[i]);
  }
  MPI_Waitall(3, sends, MPI_STATUSES_IGNORE);
  MPI_Info_free(&info);
}

TEST(HardwareSplits, FollowTheBinding) {
  const auto split = [](const char* resource) {
    MPI_Info info = InfoWith("mpi_hw_resource_type", resource);
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, info, &part);
    MPI_Info_free(&info);
    const int size = part == MPI_COMM_NULL ? 0 : Size(part);
    if (size != 0) MPI_Comm_free(&part);
    return size;
  };
  EXPECT_EQ(split("hwloc://Machine"), split("mpi_shared_memory"));
  EXPECT_EQ(split("no such thing"), 0);

  cpu_set_t original;
  cpu_set_t one;
  sched_getaffinity(0, sizeof original, &original);
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  MPI_Info hardware = MPI_INFO_NULL;
  MPI_Get_hw_resource_info(&hardware);
  EXPECT_EQ(TakeValue(hardware, "hwloc://Core"), "true");
  EXPECT_GE(split("hwloc://PU"), 1);
  sched_setaffinity(0, sizeof original, &original);
  EXPECT_EQ(split("hwloc://PU") == 0, CPU_COUNT(&original) > 1);
}

TEST(Sessions, MakeCommunicatorsOfTheirOwn) {
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Info info = InfoWith("thread_level", "MPI_THREAD_SINGLE");
  MPI_Session_init(info, MPI_ERRORS_RETURN, &session);
  MPI_Info_free(&info);
  MPI_Session_get_info(session, &info);
  EXPECT_EQ(TakeValue(info, "thread_level"), "MPI_THREAD_SINGLE");
  int count = 0;
  MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
  EXPECT_EQ(count, 2);
  char name[MPI_MAX_PSET_NAME_LEN];
  int length = sizeof name;
  MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, name);
  MPI_Session_get_pset_info(session, name, &info);
  EXPECT_EQ(TakeValue(info, "mpi_size"), std::to_string(Size()));

  MPI_Group everyone = MPI_GROUP_NULL;
  EXPECT_EQ(MPI_Group_from_session_pset(session, "mpi://nobody", &everyone), MPI_ERR_ARG);
  MPI_Group_from_session_pset(session, name, &everyone);
  MPI_Comm comm = MPI_COMM_NULL;
  EXPECT_EQ(MPI_Comm_create_from_group(everyone, "test", MPI_INFO_NULL, MPI_ERRORS_RETURN, nullptr),
            MPI_ERR_ARG);
  MPI_Comm_create_from_group(everyone, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  EXPECT_EQ(Compare(comm, MPI_COMM_WORLD), MPI_CONGRUENT);
  MPI_Comm_free(&comm);
  if (Size() > 1) {
    const int zero = 0;
    MPI_Group sides[2];
    MPI_Group_incl(everyone, 1, &zero, &sides[0]);
    MPI_Group_excl(everyone, 1, &zero, &sides[1]);
    const int own = Rank() == 0 ? 0 : 1;
    MPI_Intercomm_create_from_groups(sides[own], 0, sides[1 - own], 0, "test", MPI_INFO_NULL,
                                     MPI_ERRORS_ARE_FATAL, &comm);
    const int one = 1;
    MPI_Allreduce(&one, &count, 1, MPI_INT, MPI_SUM, comm);
    EXPECT_EQ(count, Rank() == 0 ? Size() - 1 : 1);
    MPI_Comm_disconnect(&comm);
    for (MPI_Group& side : sides) MPI_Group_free(&side);
  }
  MPI_Group_free(&everyone);
  MPI_Session_finalize(&session);
  EXPECT_EQ(session, MPI_SESSION_NULL);
}

}  // namespace
}  // namespace limpid::test

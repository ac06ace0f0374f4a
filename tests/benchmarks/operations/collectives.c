// Collective operations. A rooted one changes its root with each step, so that no rank runs ahead.

#include <stdlib.h>
#include <string.h>

#include "operation.h"

#if defined OPEN_MPI && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif

#define WORLD MPI_COMM_WORLD
#define BLOCK count, MPI_DOUBLE

enum { kMostRanks = 1024 };

static int counts[kMostRanks];
static int offsets[kMostRanks];
static MPI_Request request;

// Defines an operation that repeats a call, which may use `root`, `counts` and `offsets`.
#define REPEAT(name, ...)                              \
  static void name(long steps) {                       \
    for (int i = 0; i < size && i < kMostRanks; ++i) { \
      counts[i] = count;                               \
      offsets[i] = i * count;                          \
    }                                                  \
    int root = 0;                                      \
    for (long step = 0; step < steps; ++step) {        \
      __VA_ARGS__;                                     \
      root = root + 1 == size ? 0 : root + 1;          \
    }                                                  \
  }
#define AND_WAIT(call, ...)    \
  call(__VA_ARGS__, &request); \
  MPI_Wait(&request, MPI_STATUS_IGNORE)

REPEAT(Barrier, MPI_Barrier(WORLD))
REPEAT(Allreduce, MPI_Allreduce(out, in, BLOCK, MPI_SUM, WORLD))
REPEAT(Reduce, MPI_Reduce(out, in, BLOCK, MPI_SUM, root, WORLD))
REPEAT(ReduceScatter, MPI_Reduce_scatter(out, in, counts, MPI_DOUBLE, MPI_SUM, WORLD))
REPEAT(ReduceScatterBlock, MPI_Reduce_scatter_block(out, in, BLOCK, MPI_SUM, WORLD))
REPEAT(Scan, MPI_Scan(out, in, BLOCK, MPI_SUM, WORLD))
REPEAT(Exscan, MPI_Exscan(out, in, BLOCK, MPI_SUM, WORLD))
REPEAT(PassOn, MPI_Bcast(in, BLOCK, root, WORLD))
REPEAT(Gather, MPI_Gather(out, BLOCK, in, BLOCK, root, WORLD))
REPEAT(Gatherv, MPI_Gatherv(out, BLOCK, in, counts, offsets, MPI_DOUBLE, root, WORLD))
REPEAT(Scatter, MPI_Scatter(out, BLOCK, in, BLOCK, root, WORLD))
REPEAT(Scatterv, MPI_Scatterv(out, counts, offsets, MPI_DOUBLE, in, BLOCK, root, WORLD))
REPEAT(Allgather, MPI_Allgather(out, BLOCK, in, BLOCK, WORLD))
REPEAT(Allgatherv, MPI_Allgatherv(out, BLOCK, in, counts, offsets, MPI_DOUBLE, WORLD))
REPEAT(Alltoall, MPI_Alltoall(out, BLOCK, in, BLOCK, WORLD))
REPEAT(Alltoallv,
       MPI_Alltoallv(out, counts, offsets, MPI_DOUBLE, in, counts, offsets, MPI_DOUBLE, WORLD))
REPEAT(Ibarrier, AND_WAIT(MPI_Ibarrier, WORLD))
REPEAT(Iallreduce, AND_WAIT(MPI_Iallreduce, out, in, BLOCK, MPI_SUM, WORLD))
REPEAT(IpassOn, AND_WAIT(MPI_Ibcast, in, BLOCK, root, WORLD))
REPEAT(Ialltoall, AND_WAIT(MPI_Ialltoall, out, BLOCK, in, BLOCK, WORLD))

// Each rank in turn passes on what it has received.
static void Bcast(long steps) {
  if (rank == 0) memcpy(in, out, count * sizeof(double));
  PassOn(steps);
}

static void Ibcast(long steps) {
  if (rank == 0) memcpy(in, out, count * sizeof(double));
  IpassOn(steps);
}

static void PersistentAllreduce(long steps) {
  MPI_Allreduce_init(out, in, BLOCK, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
  for (long step = 0; step < steps; ++step) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's.
static void Add(void* from, void* to, int* length, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *length; ++i) ((double*)to)[i] += ((double*)from)[i];
}

static void UserAllreduce(long steps) {
  MPI_Op add;
  MPI_Op_create(Add, 1, &add);
  for (long step = 0; step < steps; ++step) MPI_Allreduce(out, in, BLOCK, add, WORLD);
  MPI_Op_free(&add);
}

static void NeighborAlltoall(long steps) {
  const int previous = (rank + size - 1) % size;
  const int weight = 1;
  MPI_Comm ring;
  MPI_Dist_graph_create_adjacent(WORLD, 1, &peer, &weight, 1, &previous, &weight, MPI_INFO_NULL, 0,
                                 &ring);
  for (long step = 0; step < steps; ++step) MPI_Neighbor_alltoall(out, BLOCK, in, BLOCK, ring);
  MPI_Comm_free(&ring);
}

static void RequireSums(int ranks, long first) {
  const int sum_of_ranks = ranks * (ranks - 1) / 2;
  for (int i = 0; i < count; ++i) Require(in[i] == ranks * Value(0, first + i) + sum_of_ranks);
}

static void CheckSums(void) { RequireSums(size, 0); }
static void CheckOwnSums(void) { RequireSums(size, (long)rank * count); }
static void CheckScan(void) { RequireSums(rank + 1, 0); }
static void CheckBcast(void) { RequireValues(in, 0, 0, count, 1); }
static void CheckNeighbor(void) { RequireValues(in, peer, 0, count, 1); }

static void CheckExscan(void) {
  if (rank != 0) RequireSums(rank, 0);
}

static void CheckReduced(void) {
  if (rank < steps_done) CheckSums();
}

static void CheckAllgathered(void) {
  for (int other = 0; other < size; ++other)
    RequireValues(&in[(long)other * count], other, 0, count, 1);
}

static void CheckGathered(void) {
  if (rank < steps_done) CheckAllgathered();
}

static void CheckScattered(void) {
  RequireValues(in, (int)((steps_done - 1) % size), (long)rank * count, count, 1);
}

static void CheckExchanged(void) {
  for (int other = 0; other < size; ++other)
    RequireValues(&in[(long)other * count], other, (long)rank * count, count, 1);
}

const Operation kCollectives[] = {
    {"barrier", Barrier, NULL, 0, NULL},
    {"allreduce", Allreduce, CheckSums, 0, NULL},
    {"reduce", Reduce, CheckReduced, 0, NULL},
    {"reduce-scatter", ReduceScatter, CheckOwnSums, 0, NULL},
    {"reduce-scatter-block", ReduceScatterBlock, CheckOwnSums, 0, NULL},
    {"scan", Scan, CheckScan, 0, NULL},
    {"exscan", Exscan, CheckExscan, 0, NULL},
    {"bcast", Bcast, CheckBcast, 0, NULL},
    {"gather", Gather, CheckGathered, 0, NULL},
    {"gatherv", Gatherv, CheckGathered, 0, NULL},
    {"scatter", Scatter, CheckScattered, 0, NULL},
    {"scatterv", Scatterv, CheckScattered, 0, NULL},
    {"allgather", Allgather, CheckAllgathered, 0, NULL},
    {"allgatherv", Allgatherv, CheckAllgathered, 0, NULL},
    {"alltoall", Alltoall, CheckExchanged, 0, NULL},
    {"alltoallv", Alltoallv, CheckExchanged, 0, NULL},
    {"ibarrier", Ibarrier, NULL, 0, NULL},
    {"iallreduce", Iallreduce, CheckSums, 0, NULL},
    {"ibcast", Ibcast, CheckBcast, 0, NULL},
    {"ialltoall", Ialltoall, CheckExchanged, 0, NULL},
    {"persistent-allreduce", PersistentAllreduce, CheckSums, 0, NULL},
    {"user-allreduce", UserAllreduce, CheckSums, 0, NULL},
    {"neighbor-alltoall", NeighborAlltoall, CheckNeighbor, 0, NULL},
    {NULL, NULL, NULL, 0, NULL},
};

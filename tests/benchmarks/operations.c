// Times the operations that its arguments name, in plain MPI, and prints "NAME MICROSECONDS BEFORE
// AFTER" for each, where the last two are the distances of the cores. Every batch of steps moves
// new data, and an operation gets no time unless all of that has arrived.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core_distance.h"

enum { kKiB = 1024 / sizeof(double), kMiB = 1024 * kKiB, kBurst = 64, kSides = 4, kBatches = 9 };

typedef enum { kNoWindow, kCreated, kAllocated } WindowKind;

static int rank;
static int size;
static int count;  // Of the doubles in one message.
static double* out;
static double* in;
static int batch;
static MPI_Win window;
static double* exposed;
static int is_wrong;

static void Require(int holds) { is_wrong |= !holds; }

// What `sender` has at `index` of `out` in this batch. Sums of these are exact.
static double Value(int sender, long index) { return (double)(index * 64 + sender + batch * 7L); }

static void RequireValues(const double* data, int sender, long first, long length, long stride) {
  for (long i = 0; i < length * stride; i += stride) Require(data[i] == Value(sender, first + i));
}

// Rank 1 returns what it has received, so the data really moves in each step.
static void Echo(long steps, int length, MPI_Datatype type) {
  for (long step = 0; step < steps; ++step) {
    if (rank == 0) MPI_Send(step == 0 ? out : in, length, type, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(in, length, type, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(in, length, type, 0, 0, MPI_COMM_WORLD);
  }
}

static void RoundTrip(long steps) { Echo(steps, count, MPI_DOUBLE); }
static void CheckFromRankZero(void) { RequireValues(in, 0, 0, count, 1); }

static void StridedRoundTrip(long steps) {
  MPI_Datatype every_other;
  MPI_Type_vector(count, 1, 2, MPI_DOUBLE, &every_other);
  MPI_Type_commit(&every_other);
  Echo(steps, 1, every_other);
  MPI_Type_free(&every_other);
}
static void CheckStrided(void) { RequireValues(in, 0, 0, count, 2); }

static void Burst(long steps) {
  MPI_Request requests[kBurst];
  for (long step = 0; step < steps; ++step) {
    for (int i = 0; i < count; ++i) {
      if (rank == 0) MPI_Isend(&out[i], 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, &requests[i]);
      if (rank == 1) MPI_Irecv(&in[i], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    if (rank == 0) MPI_Recv(in, 1, MPI_DOUBLE, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(in, 1, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD);
  }
}
static void CheckBurst(void) { RequireValues(in, 0, 0, rank == 0 ? 1 : count, 1); }

static void Barrier(long steps) {
  for (long step = 0; step < steps; ++step) MPI_Barrier(MPI_COMM_WORLD);
}

static void Allreduce(long steps) {
  for (long step = 0; step < steps; ++step)
    MPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}
static void CheckSums(void) {
  const int sum_of_ranks = size * (size - 1) / 2;
  for (int i = 0; i < count; ++i) Require(in[i] == size * Value(0, i) + sum_of_ranks);
}

// Each rank in turn passes on what it has received.
static void Bcast(long steps) {
  if (rank == 0) memcpy(in, out, count * sizeof(double));
  for (long step = 0; step < steps; ++step)
    MPI_Bcast(in, count, MPI_DOUBLE, (int)(step % size), MPI_COMM_WORLD);
}

static void Allgather(long steps) {
  for (long step = 0; step < steps; ++step)
    MPI_Allgather(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, MPI_COMM_WORLD);
}
static void CheckGathered(void) {
  for (int peer = 0; peer < size; ++peer) RequireValues(&in[(long)peer * count], peer, 0, count, 1);
}

static void Alltoall(long steps) {
  for (long step = 0; step < steps; ++step)
    MPI_Alltoall(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, MPI_COMM_WORLD);
}
static void CheckExchanged(void) {
  for (int peer = 0; peer < size; ++peer)
    RequireValues(&in[(long)peer * count], peer, (long)rank * count, count, 1);
}

// On a periodic grid of two dimensions. Sides 2k and 2k + 1 are opposite.
static int Neighbour(int side) {
  int extents[2] = {0, 0};
  MPI_Dims_create(size, 2, extents);
  int place[2] = {rank / extents[1], rank % extents[1]};
  const int axis = side / 2;
  place[axis] = (place[axis] + (side % 2 == 0 ? 1 : extents[axis] - 1)) % extents[axis];
  return place[0] * extents[1] + place[1];
}

static void Halo(long steps) {
  int peers[kSides];
  for (int side = 0; side < kSides; ++side) peers[side] = Neighbour(side);
  for (long step = 0; step < steps; ++step) {
    MPI_Request requests[2 * kSides];
    for (int side = 0; side < kSides; ++side)
      MPI_Irecv(&in[side * count], count, MPI_DOUBLE, peers[side], side ^ 1, MPI_COMM_WORLD,
                &requests[side]);
    for (int side = 0; side < kSides; ++side)
      MPI_Isend(&out[side * count], count, MPI_DOUBLE, peers[side], side, MPI_COMM_WORLD,
                &requests[kSides + side]);
    MPI_Waitall(2 * kSides, requests, MPI_STATUSES_IGNORE);
  }
}
static void CheckHalo(void) {
  for (int side = 0; side < kSides; ++side)
    RequireValues(&in[side * count], Neighbour(side), (long)(side ^ 1) * count, count, 1);
}

// In the passive epochs, rank 1 waits in the barrier that ends a batch.
static void Counter(long steps) {
  const long one = 1;
  long first = 0;
  for (long step = 0, old = 0; rank == 0 && step < steps; ++step) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    MPI_Fetch_and_op(&one, &old, MPI_LONG, 1, 0, MPI_SUM, window);
    MPI_Win_unlock(1, window);
    if (step == 0) first = old;
    Require(old == first + step);
  }
}

static void PutAndFlush(long steps) {
  if (rank != 0) return;
  MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
  for (long step = 0; step < steps; ++step) {
    MPI_Put(out, count, MPI_DOUBLE, 1, 0, count, MPI_DOUBLE, window);
    MPI_Win_flush(1, window);
  }
  MPI_Win_unlock(1, window);
}

static void PutAndFence(long steps) {
  MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
  for (long step = 0; step < steps; ++step) {
    if (rank == 0) MPI_Put(out, count, MPI_DOUBLE, 1, 0, count, MPI_DOUBLE, window);
    MPI_Win_fence(step + 1 == steps ? MPI_MODE_NOSUCCEED : 0, window);
  }
}

static void CheckWindow(void) {
  if (rank != 1) return;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
  RequireValues(exposed, 0, 0, count, 1);
  MPI_Win_unlock(1, window);
}

typedef struct {
  const char* name;
  int count;
  WindowKind window;
  void (*run)(long steps);
  void (*check)(void);  // Null if `run` checks, or moves no data.
} Operation;

static const Operation kOperations[] = {
    {"trip-8", 1, kNoWindow, RoundTrip, CheckFromRankZero},
    {"trip-8k", 8 * kKiB, kNoWindow, RoundTrip, CheckFromRankZero},
    {"trip-1m", kMiB, kNoWindow, RoundTrip, CheckFromRankZero},
    {"trip-strided", 64 * kKiB, kNoWindow, StridedRoundTrip, CheckStrided},
    {"burst", kBurst, kNoWindow, Burst, CheckBurst},
    {"barrier", 1, kNoWindow, Barrier, NULL},
    {"allreduce-8", 1, kNoWindow, Allreduce, CheckSums},
    {"allreduce-1m", kMiB, kNoWindow, Allreduce, CheckSums},
    {"create-counter", 1, kCreated, Counter, NULL},
    {"create-put-8", 1, kCreated, PutAndFlush, CheckWindow},
    {"create-put-1m", kMiB, kCreated, PutAndFlush, CheckWindow},
    {"create-fence", 1, kCreated, PutAndFence, CheckWindow},
    {"allocate-counter", 1, kAllocated, Counter, NULL},
    {"allocate-put-8", 1, kAllocated, PutAndFlush, CheckWindow},
    {"bcast-8", 1, kNoWindow, Bcast, CheckFromRankZero},
    {"bcast-1m", kMiB, kNoWindow, Bcast, CheckFromRankZero},
    {"allgather-8", 1, kNoWindow, Allgather, CheckGathered},
    {"allgather-1m", kMiB, kNoWindow, Allgather, CheckGathered},
    {"alltoall-8", 1, kNoWindow, Alltoall, CheckExchanged},
    {"alltoall-1m", kMiB, kNoWindow, Alltoall, CheckExchanged},
    {"halo", 32, kNoWindow, Halo, CheckHalo},
};

static long BufferLength(void) { return (long)count * (size > kSides ? size : kSides); }

// The slowest rank's seconds.
static double RunBatch(const Operation* operation, long steps) {
  ++batch;
  for (long i = 0; i < BufferLength(); ++i) out[i] = Value(rank, i);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  operation->run(steps);
  double seconds = MPI_Wtime() - start;
  MPI_Barrier(MPI_COMM_WORLD);
  if (operation->check != NULL) operation->check();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

static int Ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static double MedianSecondsPerStep(const Operation* operation) {
  const double shortest_batch = 0.004;
  const double longest_total = 0.3;
  long steps = 16;
  RunBatch(operation, 2);  // Touches the pages, and connects the ranks.
  while (RunBatch(operation, steps) < shortest_batch) steps *= 2;
  double times[kBatches];
  int batches = 0;
  double total = 0;
  while (batches < kBatches && total < longest_total) {
    times[batches] = RunBatch(operation, steps);
    total += times[batches++];
  }
  qsort(times, batches, sizeof(double), Ascending);
  return times[batches / 2] / (double)steps;
}

static void Measure(const Operation* operation) {
  count = operation->count;
  is_wrong = 0;
  // MPICH 4.0 loses a Put to an allocated window of 8 bytes.
  const MPI_Aint bytes = (count < kSides ? kSides : count) * (MPI_Aint)sizeof(double);
  out = calloc(BufferLength(), sizeof(double));
  in = calloc(BufferLength(), sizeof(double));
  if (operation->window == kCreated) {
    exposed = in;
    MPI_Win_create(exposed, bytes, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  } else if (operation->window == kAllocated) {
    MPI_Win_allocate(bytes, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
    memset(exposed, 0, bytes);
  }
  const double distance_before = CoreDistance(rank);
  const double seconds = MedianSecondsPerStep(operation);
  const double distance_after = CoreDistance(rank);
  MPI_Allreduce(MPI_IN_PLACE, &is_wrong, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
  if (rank == 0 && is_wrong) fprintf(stderr, "%s gave wrong data\n", operation->name);
  if (rank == 0 && !is_wrong)
    printf("%s %.4f %.4f %.4f\n", operation->name, seconds * 1e6, distance_before, distance_after);
  if (operation->window != kNoWindow) MPI_Win_free(&window);
  free(in);
  free(out);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  PrepareCoreDistance(rank, size);
  const Operation* end = kOperations + sizeof kOperations / sizeof kOperations[0];
  for (int i = 1; i < argc; ++i) {
    const Operation* operation = kOperations;
    while (operation != end && strcmp(operation->name, argv[i]) != 0) ++operation;
    if (operation == end) {
      fprintf(stderr, "there is no operation '%s'\n", argv[i]);
      return MPI_Abort(MPI_COMM_WORLD, 2);
    }
    Measure(operation);
  }
  return MPI_Finalize();
}

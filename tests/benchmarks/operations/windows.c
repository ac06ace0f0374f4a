// One-sided operations of two ranks. Unless its name says "idle" or "busy", both are origins.

#include <stddef.h>

#include "operation.h"

#define BLOCK count, MPI_DOUBLE

enum { kMany = 256 };

static MPI_Datatype strided;
static MPI_Request request;

static MPI_Aint At(long index) { return peer_base + index * unit; }
// Where the data to fetch starts, in a window of that room.
static MPI_Aint Source(int room) { return At((long)room * count / 2); }

static void Put(void) { MPI_Put(out, BLOCK, peer, At(0), BLOCK, window); }

// Defines an operation that repeats some accesses and a flush.
#define FLUSHING(name, ...)                     \
  static void name(long steps) {                \
    strided = EveryOther();                     \
    MPI_Win_lock_all(0, window);                \
    for (long step = 0; step < steps; ++step) { \
      __VA_ARGS__;                              \
      MPI_Win_flush(peer, window);              \
    }                                           \
    MPI_Win_unlock_all(window);                 \
    MPI_Type_free(&strided);                    \
  }
#define SCATTERED for (long i = 0; i < 2L * kMany * count; i += 2L * count)

FLUSHING(PutAndFlush, Put())
FLUSHING(Get, MPI_Get(fetched, BLOCK, peer, Source(kSides), BLOCK, window))
FLUSHING(Accumulate, MPI_Accumulate(out, BLOCK, peer, At(0), BLOCK, MPI_SUM, window))
FLUSHING(GetAccumulate,
         MPI_Get_accumulate(out, BLOCK, fetched, BLOCK, peer, At(0), BLOCK, MPI_SUM, window))
FLUSHING(StridedPut, MPI_Put(out, 1, strided, peer, At(0), 1, strided, window))
FLUSHING(StridedGet, MPI_Get(fetched, 1, strided, peer, Source(kSides), 1, strided, window))
FLUSHING(StridedAccumulate,
         MPI_Accumulate(out, 1, strided, peer, At(0), 1, strided, MPI_SUM, window))
FLUSHING(ManyPuts, SCATTERED MPI_Put(&out[i], BLOCK, peer, At(i), BLOCK, window))
FLUSHING(ManyGets,
         SCATTERED MPI_Get(&fetched[i], BLOCK, peer, Source(4 * kMany) + i * unit, BLOCK, window))
FLUSHING(ManyAccumulates,
         SCATTERED MPI_Accumulate(&out[i], BLOCK, peer, At(i), BLOCK, MPI_SUM, window))
FLUSHING(Rget, MPI_Rget(fetched, BLOCK, peer, Source(kSides), BLOCK, window, &request);
         MPI_Wait(&request, MPI_STATUS_IGNORE))

static void CheckPut(void) { RequireValues(in, peer, 0, count, 1); }
static void CheckGet(void) { RequireValues(fetched, peer, 0, count, 1); }
static void CheckStridedPut(void) { RequireValues(in, peer, 0, count, 2); }
static void CheckStridedGet(void) { RequireValues(fetched, peer, 0, count, 2); }
static void CheckManyPuts(void) { RequireValues(in, peer, 0, kMany, 2L * count); }
static void CheckManyGets(void) { RequireValues(fetched, peer, 0, kMany, 2L * count); }

static void RequireMultiples(long length, long stride) {
  for (long i = 0; i < length * stride; i += stride)
    Require(in[i] == (double)steps_done * Value(peer, i));
}

static void CheckSums(void) { RequireMultiples(count, 1); }
static void CheckStridedSums(void) { RequireMultiples(count, 2); }
static void CheckManySums(void) { RequireMultiples(kMany, 2L * count); }

// The other rank waits in the barrier that ends a batch.
static void IdlePut(long steps) {
  if (rank != 0) return;
  MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, window);
  for (long step = 0; step < steps; ++step) {
    Put();
    MPI_Win_flush(peer, window);
  }
  MPI_Win_unlock(peer, window);
}

static void CheckAtRankOne(void) {
  if (rank == 1) CheckPut();
}

static void Count(long steps) {
  const long one = 1;
  for (long step = 0, old = 0; step < steps; ++step) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, window);
    MPI_Fetch_and_op(&one, &old, MPI_LONG, peer, At(0), MPI_SUM, window);
    MPI_Win_unlock(peer, window);
    Require(old == step);
  }
}

static void IdleCounter(long steps) {
  if (rank == 0) Count(steps);
}

// The other rank computes, and calls MPI every 10 µs.
static void WhileBusy(void (*access)(long), long steps) {
  if (rank == 0) {
    access(steps);
    MPI_Send(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD);
    return;
  }
  MPI_Irecv(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
  for (int done = 0; !done; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
    for (const double end = MPI_Wtime() + 10e-6; MPI_Wtime() < end;) {
    }
  }
}

static void PassiveSums(long steps) {
  strided = EveryOther();
  MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, window);
  for (long step = 0; step < steps; ++step) {
    MPI_Accumulate(out, 1, strided, peer, At(0), 1, strided, MPI_SUM, window);
    MPI_Win_flush(peer, window);
  }
  MPI_Win_unlock(peer, window);
  MPI_Type_free(&strided);
}

static void BusyPut(long steps) { WhileBusy(IdlePut, steps); }
static void BusySums(long steps) { WhileBusy(PassiveSums, steps); }

static void CheckBusySums(void) {
  if (rank == 1) CheckStridedSums();
}

// Both ranks add one to a counter on rank 0 in each step.
static void SharedCounter(long steps) {
  const long one = 1;
  MPI_Win_lock_all(0, window);
  for (long step = 0, old = 0; step < steps; ++step) {
    MPI_Fetch_and_op(&one, &old, MPI_LONG, 0, 0, MPI_SUM, window);
    MPI_Win_flush(0, window);
  }
  MPI_Win_unlock_all(window);
}

static void CompareAndSwap(long steps) {
  MPI_Win_lock_all(0, window);
  for (long step = 0, expected = 0, old = 0; step < steps;) {
    const long next = expected + 1;
    MPI_Compare_and_swap(&next, &expected, &old, MPI_LONG, 0, 0, window);
    MPI_Win_flush(0, window);
    step += old == expected;
    expected = old == expected ? next : old;
  }
  MPI_Win_unlock_all(window);
}

static void CheckCounter(void) {
  const void* counter = in;
  Require(rank != 0 || *(const long*)counter == steps_done * size);
}

static void LockAll(long steps) {
  for (long step = 0; step < steps; ++step) {
    MPI_Win_lock_all(0, window);
    Put();
    MPI_Win_unlock_all(window);
  }
}

static void Fence(long steps, int puts) {
  MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
  for (long step = 0; step < steps; ++step) {
    if (puts) Put();
    MPI_Win_fence(step + 1 == steps ? MPI_MODE_NOSUCCEED : 0, window);
  }
}

static void IdleFence(long steps) { Fence(steps, rank == 0); }
static void PutAndFence(long steps) { Fence(steps, 1); }

static void PostAndStart(long steps) {
  MPI_Group everyone;
  MPI_Group other;
  MPI_Win_get_group(window, &everyone);
  MPI_Group_incl(everyone, 1, &peer, &other);
  for (long step = 0; step < steps; ++step) {
    MPI_Win_post(other, 0, window);
    MPI_Win_start(other, 0, window);
    Put();
    MPI_Win_complete(window);
    MPI_Win_wait(window);
  }
  MPI_Group_free(&other);
  MPI_Group_free(&everyone);
}

const Operation kWindows[] = {
    {"put", PutAndFlush, CheckPut, 0, NULL},
    {"get", Get, CheckGet, 0, NULL},
    {"rget", Rget, CheckGet, 0, NULL},
    {"accumulate", Accumulate, CheckSums, 0, NULL},
    {"get-accumulate", GetAccumulate, CheckSums, 0, NULL},
    {"strided-put", StridedPut, CheckStridedPut, 0, NULL},
    {"strided-get", StridedGet, CheckStridedGet, 0, NULL},
    {"strided-accumulate", StridedAccumulate, CheckStridedSums, 0, NULL},
    {"many-puts", ManyPuts, CheckManyPuts, 4 * kMany, NULL},
    {"many-gets", ManyGets, CheckManyGets, 4 * kMany, NULL},
    {"many-accumulates", ManyAccumulates, CheckManySums, 4 * kMany, NULL},
    {"counter", Count, NULL, 0, NULL},
    {"shared-counter", SharedCounter, CheckCounter, 0, NULL},
    {"compare-and-swap", CompareAndSwap, CheckCounter, 0, NULL},
    {"lock-all", LockAll, CheckPut, 0, NULL},
    {"fence", PutAndFence, CheckPut, 0, NULL},
    {"post-start", PostAndStart, CheckPut, 0, NULL},
    {"idle-put", IdlePut, CheckAtRankOne, 0, NULL},
    {"idle-counter", IdleCounter, NULL, 0, NULL},
    {"idle-fence", IdleFence, CheckAtRankOne, 0, NULL},
    {"busy-put", BusyPut, CheckAtRankOne, 0, NULL},
    {"busy-accumulate", BusySums, CheckBusySums, 0, NULL},
    {NULL, NULL, NULL, 0, NULL},
};

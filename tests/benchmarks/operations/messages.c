// Point-to-point operations. All but the halo are for two ranks.

#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

#include "operation.h"

#define WORLD MPI_COMM_WORLD

typedef int (*SendCall)(const void*, int, MPI_Datatype, int, int, MPI_Comm);

// Rank 1 returns what it has received, so the data really moves in each step.
static void Echo(long steps, int length, MPI_Datatype type, SendCall send) {
  for (long step = 0; step < steps; ++step) {
    if (rank == 0) send(step == 0 ? out : in, length, type, 1, 0, WORLD);
    MPI_Recv(in, length, type, peer, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) send(in, length, type, 0, 0, WORLD);
  }
}

static void RoundTrip(long steps) { Echo(steps, count, MPI_DOUBLE, MPI_Send); }
static void SynchronousTrip(long steps) { Echo(steps, count, MPI_DOUBLE, MPI_Ssend); }
static void CheckEcho(void) { RequireValues(in, 0, 0, count, 1); }

static void StridedTrip(long steps) {
  MPI_Datatype type = EveryOther();
  Echo(steps, 1, type, MPI_Send);
  MPI_Type_free(&type);
}

static void CheckStrided(void) { RequireValues(in, 0, 0, count, 2); }

static void PostBurst(int sends, int receives) {
  MPI_Request requests[2 * kBurst];
  int posted = 0;
  for (long i = 0; receives && i < kBurst; ++i)
    MPI_Irecv(&in[i * count], count, MPI_DOUBLE, peer, 0, WORLD, &requests[posted++]);
  for (long i = 0; sends && i < kBurst; ++i)
    MPI_Isend(&out[i * count], count, MPI_DOUBLE, peer, 0, WORLD, &requests[posted++]);
  MPI_Waitall(posted, requests, MPI_STATUSES_IGNORE);
}

static void Burst(long steps) {
  for (long step = 0; step < steps; ++step) {
    PostBurst(rank == 0, rank == 1);
    if (rank == 0) MPI_Recv(in, 1, MPI_DOUBLE, 1, 1, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(in, 1, MPI_DOUBLE, 0, 1, WORLD);
  }
}

static void CheckBurst(void) { RequireValues(in, 0, 0, rank == 0 ? 1 : kBurst * count, 1); }

static void Bursts(long steps) {
  for (long step = 0; step < steps; ++step) PostBurst(1, 1);
}

static void CheckBursts(void) { RequireValues(in, peer, 0, (long)kBurst * count, 1); }

static void Swap(long steps, int length, MPI_Datatype type) {
  for (long step = 0; step < steps; ++step)
    MPI_Sendrecv(out, length, type, peer, 0, in, length, type, peer, 0, WORLD, MPI_STATUS_IGNORE);
}

static void Sendrecv(long steps) { Swap(steps, count, MPI_DOUBLE); }
static void CheckSwapped(void) { RequireValues(in, peer, 0, count, 1); }

static void SwapAndFree(long steps, int length, MPI_Datatype type) {
  MPI_Type_commit(&type);
  Swap(steps, length, type);
  MPI_Type_free(&type);
}

// Blocks of one to three doubles, at irregular places.
static int BlockLength(int block) { return 1 + (int)(block * 2654435761U >> 8) % 3; }
static int BlockStart(int block) { return 5 * block + (int)(block * 40503U >> 5) % 2; }

static void Indexed(long steps) {
  int* lengths = malloc(count * sizeof(int));
  for (int i = 0; i < count / 2; ++i) {
    lengths[i] = BlockLength(i);
    lengths[count / 2 + i] = BlockStart(i);
  }
  MPI_Datatype type;
  MPI_Type_indexed(count / 2, lengths, lengths + count / 2, MPI_DOUBLE, &type);
  free(lengths);
  SwapAndFree(steps, 1, type);
}

static void CheckIndexed(void) {
  for (int i = 0; i < count / 2; ++i)
    RequireValues(&in[BlockStart(i)], peer, BlockStart(i), BlockLength(i), 1);
}

// Particles of eight doubles' size, of which a position, an integer and a mass are sent.
static void Structs(long steps) {
  const int lengths[] = {3, 1, 1};
  const MPI_Aint offsets[] = {0, 32, 48};
  const MPI_Datatype types[] = {MPI_DOUBLE, MPI_INT, MPI_DOUBLE};
  MPI_Datatype fields;
  MPI_Datatype particle;
  MPI_Type_create_struct(3, lengths, offsets, types, &fields);
  MPI_Type_create_resized(fields, 0, 64, &particle);
  MPI_Type_free(&fields);
  SwapAndFree(steps, count / 4, particle);
}

static void CheckStructs(void) {
  RequireValues(in, peer, 0, count / 4, 8);
  RequireValues(in + 6, peer, 6, count / 4, 8);
}

// Two layers of a block that is four cells thick.
static MPI_Datatype Face(void) {
  const int sizes[] = {count / 64, 33, 4};
  const int part[] = {count / 64, 32, 2};
  const int starts[] = {0, 0, 0};
  MPI_Datatype type;
  MPI_Type_create_subarray(3, sizes, part, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
  return type;
}

static void Subarray(long steps) { SwapAndFree(steps, 1, Face()); }

static void CheckSubarray(void) {
  for (long row = 0; row < count / 64; ++row)
    RequireValues(&in[row * 132 + 1], peer, row * 132 + 1, 32, 4);
}

static void PackAndUnpack(long steps) {
  MPI_Datatype type = EveryOther();
  const int bytes = 2 * count * (int)sizeof(double);
  for (long step = 0; step < steps; ++step) {
    int packed = 0;
    int unpacked = 0;
    MPI_Pack(out, 1, type, fetched, bytes, &packed, WORLD);
    MPI_Unpack(fetched, packed, &unpacked, in, 1, type, WORLD);
  }
  MPI_Type_free(&type);
}

static void CheckUnpacked(void) { RequireValues(in, rank, 0, count, 2); }

static void Persistent(long steps) {
  MPI_Request requests[2];
  MPI_Recv_init(in, count, MPI_DOUBLE, peer, 0, WORLD, &requests[0]);
  MPI_Send_init(out, count, MPI_DOUBLE, peer, 0, WORLD, &requests[1]);
  for (long step = 0; step < steps; ++step) {
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  for (int i = 0; i < 2; ++i) MPI_Request_free(&requests[i]);
}

static void ProbeAny(long steps) {
  for (long step = 0; step < steps; ++step) {
    MPI_Request request;
    MPI_Status status;
    int length = 0;
    MPI_Isend(out, count, MPI_DOUBLE, peer, 0, WORLD, &request);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    MPI_Get_count(&status, MPI_DOUBLE, &length);
    MPI_Recv(in, length, MPI_DOUBLE, status.MPI_SOURCE, status.MPI_TAG, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

static void Testall(long steps) {
  for (long step = 0; step < steps; ++step) {
    MPI_Request requests[2];
    MPI_Irecv(in, count, MPI_DOUBLE, peer, 0, WORLD, &requests[0]);
    MPI_Isend(out, count, MPI_DOUBLE, peer, 0, WORLD, &requests[1]);
    for (int done = 0; !done;) MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
  }
}

static void Waitany(long steps) {
  enum { kMessageCount = 16 };
  for (long step = 0; step < steps; ++step) {
    MPI_Request requests[2 * kMessageCount];
    for (int i = 0; i < kMessageCount; ++i) {
      const long at = (long)i * count;
      MPI_Irecv(&in[at], count, MPI_DOUBLE, peer, i, WORLD, &requests[i]);
      MPI_Isend(&out[at], count, MPI_DOUBLE, peer, i, WORLD, &requests[kMessageCount + i]);
    }
    for (int i = 0, index = 0; i < 2 * kMessageCount; ++i)
      MPI_Waitany(2 * kMessageCount, requests, &index, MPI_STATUS_IGNORE);
  }
}

static void* BurstsOfThread(void* first) {
  enum { kEach = kBurst / 2 };
  const int tag = first == NULL;
  for (long step = 0; step < steps_done; ++step) {
    MPI_Request requests[2 * kEach];
    for (int i = 0; i < kEach; ++i) {
      const long at = (long)(tag * kEach + i) * count;
      MPI_Irecv(&in[at], count, MPI_DOUBLE, peer, tag, WORLD, &requests[i]);
      MPI_Isend(&out[at], count, MPI_DOUBLE, peer, tag, WORLD, &requests[kEach + i]);
    }
    MPI_Waitall(2 * kEach, requests, MPI_STATUSES_IGNORE);
  }
  return NULL;
}

static void TwoThreads(long steps) {
  pthread_t other;
  Require(pthread_create(&other, NULL, BurstsOfThread, NULL) == 0);
  BurstsOfThread(&steps);
  pthread_join(other, NULL);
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
      MPI_Irecv(&in[(long)side * count], count, MPI_DOUBLE, peers[side], side ^ 1, WORLD,
                &requests[side]);
    for (int side = 0; side < kSides; ++side)
      MPI_Isend(&out[(long)side * count], count, MPI_DOUBLE, peers[side], side, WORLD,
                &requests[kSides + side]);
    MPI_Waitall(2 * kSides, requests, MPI_STATUSES_IGNORE);
  }
}

static void CheckHalo(void) {
  for (long side = 0; side < kSides; ++side)
    RequireValues(&in[side * count], Neighbour((int)side), (side ^ 1) * count, count, 1);
}

const Operation kMessages[] = {
    {"trip", RoundTrip, CheckEcho, 0, NULL},
    {"synchronous-trip", SynchronousTrip, CheckEcho, 0, NULL},
    {"strided-trip", StridedTrip, CheckStrided, 0, NULL},
    {"burst", Burst, CheckBurst, kBurst, NULL},
    {"bursts", Bursts, CheckBursts, kBurst, NULL},
    {"sendrecv", Sendrecv, CheckSwapped, 0, NULL},
    {"indexed", Indexed, CheckIndexed, 0, NULL},
    {"structs", Structs, CheckStructs, 0, NULL},
    {"subarray", Subarray, CheckSubarray, 0, NULL},
    {"pack", PackAndUnpack, CheckUnpacked, 0, NULL},
    {"persistent", Persistent, CheckSwapped, 0, NULL},
    {"probe", ProbeAny, CheckSwapped, 0, NULL},
    {"testall", Testall, CheckSwapped, 0, NULL},
    {"waitany", Waitany, CheckSwapped, kBurst, NULL},
    {"two-threads", TwoThreads, CheckBursts, kBurst, NULL},
    {"halo", Halo, CheckHalo, 0, NULL},
    {NULL, NULL, NULL, 0, NULL},
};

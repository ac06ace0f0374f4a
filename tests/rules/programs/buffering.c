// Exchanges among three ranks that would deadlock if nothing were buffered, and some that would
// not.

#include "tests/checker/case.h"

static int value;

static void Take(int source, int tag) { MPI_Recv(&value, 1, MPI_INT, source, tag, WORLD, IGNORE); }

static void Ring(int left) {
  const int sends_first = bug || rank == 0;
  if (!sends_first) Take(left, 0);
  MPI_Send(&rank, 1, MPI_INT, peer, 0, WORLD);  // [needs-buffering warning]
  if (sends_first) Take(left, 0);
}

static void WaitTooEarly(int left) {
  MPI_Request request;
  MPI_Isend(&rank, 1, MPI_INT, peer, 1, WORLD, &request);  // [needs-buffering warning]
  if (bug) MPI_Wait(&request, IGNORE);
  Take(left, 1);
  MPI_Wait(&request, IGNORE);
}

static void TagsInReverse(void) {
  for (int tag = 0; tag < 30; ++tag) {
    if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 1, tag, WORLD);  // [needs-buffering warning]
    if (rank == 1) Take(0, bug ? 29 - tag : tag);
  }
}

static void AcrossBarrier(void) {
  if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 2, 2, WORLD);  // [needs-buffering warning]
  if (rank == 2 && !bug) Take(0, 2);
  MPI_Barrier(WORLD);
  if (rank == 2 && bug) Take(0, 2);
}

static void RootLeavesEarly(void) {
  int shared = 0;
  if (rank == 0 && !bug) MPI_Send(&rank, 1, MPI_INT, 1, 3, WORLD);
  if (rank == 1) Take(0, 3);
  MPI_Bcast(&shared, 1, MPI_INT, 0, WORLD);  // [needs-buffering warning]
  if (rank == 0 && bug) MPI_Send(&rank, 1, MPI_INT, 1, 3, WORLD);
}

// Rank 2 takes rank 1's message first, which it would not if rank 0's send waited.
static void TakesWhatComes(void) {
  if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 2, 4, WORLD);
  if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 1, 4, WORLD);
  if (rank == 1) Take(0, 4);
  if (rank == 1) MPI_Send(&rank, 1, MPI_INT, 2, 4, WORLD);
  if (rank != 2) return;
  int source = 0;
  for (int i = 0, found = 0; i < 100000 && !found; ++i) {
    MPI_Iprobe(1, 4, WORLD, &found, IGNORE);
    source = found;
  }
  Take(source, 4);
  Take(1 - source, 4);
}

static void Buffered(int left) {
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  MPI_Bsend(&rank, 1, MPI_INT, peer, 5, WORLD);
  Take(left, 5);
}

static void Run(void) {
  const int left = (rank + size - 1) % size;
  for (int step = 0; step < 50; ++step) Ring(left);
  WaitTooEarly(left);
  TagsInReverse();
  AcrossBarrier();
  RootLeavesEarly();
  TakesWhatComes();
  Buffered(left);
}

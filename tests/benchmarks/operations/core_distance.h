// How far apart the two ranks of a job are, measured without MPI. The host of a virtual machine may
// move its cores to other chips at any time, which changes most times severalfold.
#pragma once

#include <fcntl.h>
#include <mpi.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { kCountsApart = 128 / sizeof(atomic_long), kBounces = 200, kDistanceSamples = 5 };

static atomic_long* bounce_counts;  // Null unless there are two ranks, and they share memory.

static inline void PrepareCoreDistance(int rank, int size) {
  const size_t bytes = 2 * kCountsApart * sizeof(atomic_long);
  int owner = getpid();
  MPI_Bcast(&owner, 1, MPI_INT, 0, MPI_COMM_WORLD);
  char name[64];
  snprintf(name, sizeof name, "/core-distance-%d", owner);
  const int file = size == 2 ? shm_open(name, O_RDWR | O_CREAT, 0600) : -1;
  void* memory = file >= 0 && ftruncate(file, bytes) == 0
                     ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  const int is_mapped = memory != MAP_FAILED;
  if (is_mapped) ++((atomic_long*)memory)[1];
  MPI_Barrier(MPI_COMM_WORLD);
  if (is_mapped && ((atomic_long*)memory)[1] == 2) bounce_counts = memory;
  if (file < 0) return;
  close(file);
  shm_unlink(name);
}

// The microseconds of a cache line each way, or 0 if they are unknown. Both ranks call it.
static inline double CoreDistance(int rank) {
  double least = 0;
  for (int sample = 0; bounce_counts != NULL && sample < kDistanceSamples; ++sample) {
    const double start = MPI_Wtime();
    for (int bounce = 0; bounce < kBounces; ++bounce) {
      const long count = bounce_counts[rank * kCountsApart] + 1;
      for (int turn = 0; turn < 2; ++turn) {
        atomic_long* line = &bounce_counts[turn * kCountsApart];
        if (turn == rank) atomic_store_explicit(line, count, memory_order_release);
        for (int spins = 1; *line < count; ++spins) {
          if (spins % 10000 == 0) sched_yield();
        }
      }
    }
    const double microseconds = (MPI_Wtime() - start) * 1e6 / kBounces;
    if (sample == 0 || microseconds < least) least = microseconds;
  }
  return least;
}

// A slow holder of a lock is no deadlock.

#include "tests/checker/case.h"

static void Run(void) {
  MPI_Win window = Expose(&size, 1);
  if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Barrier(WORLD);
  if (rank == 0) sleep(1);
  if (rank == 1) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Win_unlock(0, window);
  MPI_Win_free(&window);
}

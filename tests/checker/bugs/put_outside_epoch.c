// Puts to a rank that it has not locked.
// finding: rma-sync 0 put

#include "tests/checker/case.h"

static void Run(void) {
  int exposed;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Win_lock(MPI_LOCK_SHARED, 1 - bug, 0, window);
  if (rank == 0) MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, window);  // [put]
  MPI_Win_unlock(1 - bug, window);
  MPI_Win_free(&window);
}

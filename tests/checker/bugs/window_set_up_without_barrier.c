// A rank fills its window while a peer may already read it.
// finding: rma-store-race 0,1 get
// severity: warning error

#include "tests/checker/case.h"

static void Run(void) {
  int exposed = 0;
  int value;
  MPI_Win window = Expose(&exposed, 1);
  if (rank == 1) exposed = 5;
  if (!bug) MPI_Barrier(WORLD);
  MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
  if (rank == 0) MPI_Get(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, window);  // [get]
  MPI_Win_unlock(1, window);
  MPI_Win_free(&window);
}

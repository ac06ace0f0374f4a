// Frees window memory that a peer then writes.
// finding: window-freed 0,1 create put free
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* exposed = Fresh(4);
  MPI_Win window;
  MPI_Win_create(exposed, 16, 4, MPI_INFO_NULL, WORLD, &window);  // [create]
  if (bug && rank == 1) free(exposed);                            // [free]
  MPI_Barrier(WORLD);
  MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
  if (rank == 0) MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, window);  // [put]
  MPI_Win_unlock(1, window);
  MPI_Barrier(WORLD);
  MPI_Win_free(&window);
  if (!bug || rank == 0) free(exposed);
}

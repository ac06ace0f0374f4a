// The target stores to an element that a peer gets in the same epoch.
// finding: rma-store-race 0,1 get

#include "tests/checker/case.h"

static void Run(void) {
  int* exposed = Filled(kLarge, 0);
  int value;
  MPI_Win window = Expose(exposed, kLarge);
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Get(&value, 1, MPI_INT, 1, 9, 1, MPI_INT, window);  // [get]
  if (rank == 1) exposed[10 - bug] = -1;
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  free(exposed);
}

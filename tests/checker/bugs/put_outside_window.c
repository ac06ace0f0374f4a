// Puts past the end of the window.
// finding: rma-range 0 put

#include "tests/checker/case.h"

static void Run(void) {
  int exposed[2];
  MPI_Win window = Expose(exposed, 2);
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Put(&rank, 1, MPI_INT, 1, 1 + bug, 1, MPI_INT, window);  // [put]
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

// Asserts that a fence completes nothing, when it does.
// finding: false-assertion 0 fence

#include "tests/checker/case.h"

static void Run(void) {
  int exposed;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
  if (rank == 0) MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
  MPI_Win_fence(bug ? MPI_MODE_NOPRECEDE : 0, window);  // [fence]
  MPI_Win_free(&window);
}

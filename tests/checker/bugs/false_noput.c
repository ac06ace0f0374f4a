// Asserts that nobody will write the window, when a rank does.
// finding: false-assertion 0,1 fence put

#include "tests/checker/case.h"

static void Run(void) {
  int exposed;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Win_fence(rank == bug ? MPI_MODE_NOPUT : 0, window);              // [fence]
  if (rank == 0) MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, window);  // [put]
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

// Only one rank asserts that no epoch follows.
// finding: false-assertion 0,1 fence

#include "tests/checker/case.h"

static void Run(void) {
  MPI_Win window = Expose(&size, 1);
  MPI_Win_fence(bug && rank == 0 ? 0 : MPI_MODE_NOSUCCEED, window);  // [fence]
  MPI_Win_free(&window);
}

// Asserts that the window was not stored to, when it was.
// finding: false-assertion 0,1 fence

#include "tests/checker/case.h"

static void Run(void) {
  int exposed = 0;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Win_fence(0, window);
  exposed = bug;
  MPI_Win_fence(MPI_MODE_NOSTORE, window);  // [fence]
  MPI_Win_free(&window);
}

// Returns from the function whose array is a window.
// finding: window-out-of-scope 0,1 create fence

#include "tests/checker/case.h"

static MPI_Win Create(void) {
  static int lasting[64];
  int local[64] = {0};
  MPI_Win window;
  MPI_Win_create(bug ? local : lasting, 4, 4, MPI_INFO_NULL, WORLD, &window);  // [create]
  return window;
}

static void Run(void) {
  MPI_Win window = Create();
  MPI_Win_fence(0, window);  // [fence]
  MPI_Win_free(&window);
}

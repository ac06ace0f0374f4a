// Puts more than the origin buffer holds.
// expect: Unaddressable byte{stack}{call}
// finding: bad-buffer 0,1 call
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int exposed[5];
  int* data = Filled(4, 0);
  MPI_Win window = Expose(exposed, 5);
  MPI_Win_fence(0, window);
  MPI_Put(data, 4 + bug, MPI_INT, peer, 0, 4 + bug, MPI_INT, window);  // [call]
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  free(data);
}

// Compares and swaps with an expected value that was never set.
// expect: Uninitialised byte{stack}{call}
// finding: undefined-argument 0,1 call
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int exposed = 0;
  int old;
  int* expected = Fresh(1);
  if (!bug) *expected = 0;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Win_fence(0, window);
  MPI_Compare_and_swap(&size, expected, &old, MPI_INT, peer, 0, window);  // [call]
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  free(expected);
}

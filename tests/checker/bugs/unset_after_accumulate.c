// Branches on a sum to which an origin added an unset value.
// expect: uninitialised value\(s\)\n.*{use}
// finding: undefined-value 0,1 use send
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int sums[2] = {0, 0};
  int* terms = Fresh(2);
  terms[0] = 1;
  if (!bug) terms[1] = 1;
  MPI_Win window = Expose(sums, 2);
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Accumulate(terms, 2, MPI_INT, 1, 0, 2, MPI_INT, MPI_SUM, window);  // [send]
  MPI_Win_fence(0, window);
  EXPECT(sums[0] == rank);
  USE(sums[1]);  // [use]
  MPI_Win_free(&window);
  free(terms);
}

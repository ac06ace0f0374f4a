// Branches on window memory that a Put overwrote with an unset value.
// expect: uninitialised value\(s\)\n.*{use}
// finding: undefined-value 0,1 use send
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int exposed = 0;
  int* value = Fresh(1);
  if (!bug) *value = 1;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Put(value, 1, MPI_INT, 1, 0, 1, MPI_INT, window);  // [send]
  MPI_Win_fence(0, window);
  USE(exposed);  // [use]
  MPI_Win_free(&window);
  free(value);
}

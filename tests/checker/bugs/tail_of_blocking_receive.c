// Reads what a short message did not fill.
// expect: uninitialised value\(s\)\n.*{use}
// finding: undefined-value 0,1 use
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* data = Fresh(2);
  MPI_Sendrecv(&rank, 1, MPI_INT, peer, 0, data, 2, MPI_INT, peer, 0, WORLD, IGNORE);
  USE(data[bug]);  // [use]
  free(data);
}

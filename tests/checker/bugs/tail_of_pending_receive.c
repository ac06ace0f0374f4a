// Reads what a short message did not fill; the tail keeps its origin.
// valgrind: --track-origins=yes
// expect: uninitialised value\(s\)\n.*{use}
// expect: created by a heap allocation{stack}{origin}
// finding: undefined-value 0,1 use origin
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* data = malloc(2 * sizeof(int));  // [origin]
  MPI_Request request;
  MPI_Irecv(data, 2, MPI_INT, peer, 0, WORLD, &request);
  MPI_Send(&rank, 1, MPI_INT, peer, 0, WORLD);
  MPI_Wait(&request, IGNORE);
  USE(data[bug]);  // [use]
  free(data);
}

// Sends an unset value that nobody uses, which only the strict mode reports.
// mpiexec: --mca memchecker_strict true
// expect: Uninitialised byte{stack}{call}
// finding: undefined-argument 0,1 call
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* data = Fresh(2);
  int received[2];
  for (int i = 0; i < 2 - bug; ++i) data[i] = i;
  MPI_Request request;
  MPI_Irecv(received, 2, MPI_INT, peer, 0, WORLD, &request);
  MPI_Send(data, 2, MPI_INT, peer, 0, WORLD);  // [call]
  MPI_Wait(&request, IGNORE);
  free(data);
}

// Reads the buffer of a pending receive.
// expect: Invalid read of size 4\n.*{use}
// expect: 4 bytes inside a buffer of a pending MPI_Irecv{stack}{post}
// finding: pending-buffer-access 0,1 use post
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* data = Filled(4, 0);
  MPI_Request request;
  MPI_Irecv(data, 4, MPI_INT, peer, 0, WORLD, &request);  // [post]
  MPI_Send(&rank, 1, MPI_INT, peer, 0, WORLD);
  MPI_Barrier(WORLD);
  if (bug) USE(data[1]);  // [use]
  MPI_Wait(&request, IGNORE);
  USE(data[1]);
  free(data);
}

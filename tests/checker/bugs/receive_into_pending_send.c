// Receives into the buffer of a pending send.
// finding: buffer-overlap 0,1 first second

#include "tests/checker/case.h"

static void Run(void) {
  int data[2] = {rank, rank};
  MPI_Request request;
  MPI_Isend(data, 1, MPI_INT, peer, 0, WORLD, &request);         // [first]
  MPI_Recv(data + 1 - bug, 1, MPI_INT, peer, 0, WORLD, IGNORE);  // [second]
  MPI_Wait(&request, IGNORE);
}

// Never waits for a send.
// finding: pending-request 0,1 post

#include "tests/checker/case.h"

static void Run(void) {
  int value;
  MPI_Request request;
  MPI_Isend(&rank, 1, MPI_INT, peer, 0, WORLD, &request);  // [post]
  MPI_Recv(&value, 1, MPI_INT, peer, 0, WORLD, IGNORE);
  if (!bug) MPI_Wait(&request, IGNORE);
}

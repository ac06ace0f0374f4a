// A rank waits for a barrier that the other starts only after a message that comes later.
// finding: deadlock 0,1 wait receive

#include "tests/checker/case.h"

static void Run(void) {
  MPI_Request request;
  if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, IGNORE);  // [receive]
  MPI_Ibarrier(WORLD, &request);
  if (rank == 0 && !bug) MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
  MPI_Wait(&request, IGNORE);  // [wait]
}

// Sends more than the receive holds.
// finding: truncation 0,1 send receive

#include "tests/checker/case.h"

static void Run(void) {
  int data[3] = {0};
  if (rank == 0) MPI_Send(data, 2 + bug, MPI_INT, 1, 0, WORLD);    // [send]
  if (rank == 1) MPI_Recv(data, 2, MPI_INT, 0, 0, WORLD, IGNORE);  // [receive]
}

// Enters a barrier before the send that the other rank waits for.
// finding: deadlock 0,1 barrier receive

#include "tests/checker/case.h"

static void Run(void) {
  int value;
  if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, IGNORE);  // [receive]
  if (rank == 0 && !bug) MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD);
  MPI_Barrier(WORLD);  // [barrier]
}

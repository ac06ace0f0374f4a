// Sends a message that nobody receives.
// finding: unreceived-message 0,1 send

#include "tests/checker/case.h"

static void Run(void) {
  int value;
  if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 1, 3, WORLD);  // [send]
  if (rank == 1 && !bug) MPI_Recv(&value, 1, MPI_INT, 0, 3, WORLD, IGNORE);
}

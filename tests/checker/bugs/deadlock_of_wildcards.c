// Waits for any rank, though none will send; the twin's sender is only slow.
// ranks: 3
// finding: deadlock 0,1,2 receive

#include "tests/checker/case.h"

static void Run(void) {
  int value;
  if (rank == 2 && !bug) {
    sleep(1);
    for (int to = 0; to < 2; ++to) MPI_Send(&rank, 1, MPI_INT, to, 0, WORLD);
  }
  if (rank < 2) MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE);  // [receive]
}

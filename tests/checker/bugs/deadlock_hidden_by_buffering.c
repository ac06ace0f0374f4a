// Both ranks send first, which works only while messages are buffered.
// mpiexec: --mca check_synchronous true
// finding: deadlock 0,1 send

#include "tests/checker/case.h"

static void Run(void) {
  int value;
  const int sends_first = bug || rank == 0;
  if (sends_first) MPI_Send(&rank, 1, MPI_INT, peer, 0, WORLD);  // [send]
  MPI_Recv(&value, 1, MPI_INT, peer, 0, WORLD, IGNORE);
  if (!sends_first) MPI_Send(&rank, 1, MPI_INT, peer, 0, WORLD);
}

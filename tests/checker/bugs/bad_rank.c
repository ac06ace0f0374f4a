// Sends to a rank that does not exist.
// finding: mpi-error 1 send

#include "tests/checker/case.h"

static void Run(void) {
  if (rank == 1) MPI_Send(&rank, 1, MPI_INT, bug ? size : MPI_PROC_NULL, 0, WORLD);  // [send]
}

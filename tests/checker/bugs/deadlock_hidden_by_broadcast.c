// The root counts on leaving a broadcast before the other rank enters it.
// mpiexec: --mca check_synchronous true
// finding: deadlock 0,1 broadcast receive

#include "tests/checker/case.h"

static void Run(void) {
  int value = 0;
  if (rank == 0 && !bug) MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD);
  if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, IGNORE);  // [receive]
  MPI_Bcast(&value, 1, MPI_INT, 0, WORLD);                           // [broadcast]
  if (rank == 0 && bug) MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD);
}

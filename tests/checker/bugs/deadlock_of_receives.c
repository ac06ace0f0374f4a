// Two ranks receive first, while a third is outside MPI for good.
// ranks: 3
// finding: deadlock 0,1 receive

#include "tests/checker/case.h"

static void Run(void) {
  int value;
  while (bug && rank == 2) pause();
  if (rank == 2) return;
  if (!bug && rank == 0) MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD);
  MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, WORLD, IGNORE);  // [receive]
  if (rank == 1) MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
}

// Uses a copy of a handle that was freed.
// finding: handle-freed 0 free use

#include "tests/checker/case.h"

static void Run(void) {
  MPI_Comm comm;
  MPI_Comm_dup(WORLD, &comm);
  MPI_Comm copy = comm;
  if (bug && rank == 0) MPI_Comm_free(&comm);  // [free]
  MPI_Barrier(copy);                           // [use]
  MPI_Comm_free(&comm);
}

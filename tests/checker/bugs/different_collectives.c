// Calls a barrier where the other rank reduces.
// finding: collective-mismatch 0,1 barrier reduce
// says: different collective calls

#include "tests/checker/case.h"

static void Run(void) {
  int sum;
  if (bug && rank == 0) {
    MPI_Barrier(WORLD);  // [barrier]
  } else {
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, WORLD);  // [reduce]
  }
}

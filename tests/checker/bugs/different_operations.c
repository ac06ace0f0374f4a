// One rank takes the minimum where the other sums.
// finding: collective-mismatch 0,1 call
// says: MPI_MIN

#include "tests/checker/case.h"

static void Run(void) {
  int result;
  MPI_Allreduce(&rank, &result, 1, MPI_INT, bug && rank == 1 ? MPI_MIN : MPI_SUM, WORLD);  // [call]
}

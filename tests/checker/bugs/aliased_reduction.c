// Reduces into the send buffer without MPI_IN_PLACE.
// finding: buffer-alias 0,1 call

#include "tests/checker/case.h"

static void Run(void) {
  int sum = 1;
  MPI_Allreduce(bug ? &sum : MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);  // [call]
}

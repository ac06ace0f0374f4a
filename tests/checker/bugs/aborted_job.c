// A rank gives up.
// finding: abort 1 abort
// says: MPI_Abort with code 5

#include "tests/checker/case.h"

static void Run(void) {
  if (bug && rank == 1) MPI_Abort(WORLD, 5);  // [abort]
}

// Passes a tag that was never set.
// expect: Uninitialised byte{stack}{call}
// finding: undefined-argument 0,1 call
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* tag = Filled(1, 0);
  int* unset = Fresh(1);
  if (bug) *tag = (*unset & 1);
  MPI_Send(&rank, 1, MPI_INT, MPI_PROC_NULL, *tag, WORLD);  // [call]
  free(tag);
  free(unset);
}

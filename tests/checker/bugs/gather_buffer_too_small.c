// Makes room for one rank's block only.
// expect: Unaddressable byte{stack}{call}
// finding: bad-buffer 0,1 call
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* all = Fresh(bug ? 1 : size);
  MPI_Allgather(&rank, 1, MPI_INT, all, 1, MPI_INT, WORLD);  // [call]
  free(all);
}

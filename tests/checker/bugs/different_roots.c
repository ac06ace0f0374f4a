// Each rank takes itself for the root.
// finding: collective-mismatch 0,1 call
// says: different roots

#include "tests/checker/case.h"

static void Run(void) {
  int value = 0;
  MPI_Bcast(&value, 1, MPI_INT, bug ? rank : 0, WORLD);  // [call]
}

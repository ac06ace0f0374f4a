// Broadcasts a double to a rank that expects a long.
// finding: type-mismatch 0,1 root other

#include "tests/checker/case.h"

static void Run(void) {
  Anything value = {{0}};
  if (rank == 0) MPI_Bcast((void*)&value, 1, MPI_DOUBLE, 0, WORLD);                   // [root]
  if (rank == 1) MPI_Bcast((void*)&value, 1, bug ? MPI_LONG : MPI_DOUBLE, 0, WORLD);  // [other]
}

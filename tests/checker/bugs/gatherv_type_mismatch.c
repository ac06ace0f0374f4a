// Gives a float to a root that gathers ints.
// finding: type-mismatch 0,1 root other

#include "tests/checker/case.h"

static void Run(void) {
  const int counts[] = {1, 1};
  const int starts[] = {0, 1};
  int all[2];
  const Anything own = {{0}};
  MPI_Datatype type = bug ? MPI_FLOAT : MPI_INT;
  if (rank == 0) MPI_Gatherv(&rank, 1, MPI_INT, all, counts, starts, MPI_INT, 0, WORLD);  // [root]
  if (rank == 1) MPI_Gatherv(&own, 1, type, NULL, NULL, NULL, type, 0, WORLD);            // [other]
}

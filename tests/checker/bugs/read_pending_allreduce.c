// Reads the result of a pending collective.
// finding: pending-buffer-access 0,1 use post
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* sum = Filled(1, 0);
  MPI_Request request;
  MPI_Iallreduce(&rank, sum, 1, MPI_INT, MPI_SUM, WORLD, &request);  // [post]
  if (bug) USE(*sum);                                                // [use]
  MPI_Wait(&request, IGNORE);
  EXPECT(*sum == 1);
  free(sum);
}

// MPI_MAX compares elements that nobody set or uses.

#include "tests/checker/case.h"

static void Run(void) {
  double mine[4];
  double most[4];
  mine[1] = rank;
  MPI_Allreduce(mine, most, 4, MPI_DOUBLE, MPI_MAX, WORLD);
  EXPECT(most[1] == 1);
}

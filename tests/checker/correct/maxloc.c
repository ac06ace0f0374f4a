// The pairs of MPI_MAXLOC have padding.

#include "tests/checker/case.h"

static void Run(void) {
  struct {
    double value;
    int index;
  } mine[2], best[2];
  struct {
    short value;
    int index;
  } small, least;
  for (int i = 0; i < 2; ++i) {
    mine[i].value = rank == i;
    mine[i].index = rank;
  }
  small.value = 3;
  small.index = rank;
  MPI_Allreduce(mine, best, 2, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD);
  MPI_Allreduce(&small, &least, 1, MPI_SHORT_INT, MPI_MINLOC, WORLD);
  EXPECT(best[0].index == 0 && best[1].index == 1 && least.index == 0);
}

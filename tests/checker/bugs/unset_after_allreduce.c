// Branches on a maximum to which one rank gave an unset value.
// ranks: 3
// expect: uninitialised value\(s\)\n.*{use}
// finding: undefined-value 0,2 use send
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* mine = Fresh(2);
  int most[2];
  mine[0] = rank;
  if (rank != 0 || !bug) mine[1] = rank;
  MPI_Allreduce(mine, most, 2, MPI_INT, MPI_MAX, WORLD);  // [send]
  EXPECT(most[0] == 2);
  if (rank == 2) USE(most[1]);  // [use]
  free(mine);
}

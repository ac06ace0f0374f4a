// Branches on a value that the root never set, and that other ranks passed on.
// ranks: 4
// expect: uninitialised value\(s\)\n.*{use}
// finding: undefined-value 0,3 use send
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* value = Fresh(1);
  if (rank != 0 || !bug) *value = 1;
  MPI_Bcast(value, 1, MPI_INT, 0, WORLD);  // [send]
  if (rank == 3) USE(*value);              // [use]
  free(value);
}

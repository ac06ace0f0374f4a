// Branches on a value from an allocated window that its owner never set.
// expect: uninitialised value\(s\)\n.*{use}
// finding: undefined-value 0,1 use send
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* exposed;
  int value = 0;
  MPI_Win window;
  MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, WORLD, (void*)&exposed, &window);
  if (!bug) *exposed = 1;
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Get(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, window);  // [send]
  MPI_Win_fence(0, window);
  USE(value);  // [use]
  MPI_Win_free(&window);
}

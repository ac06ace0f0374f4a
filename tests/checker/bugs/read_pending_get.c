// Reads the buffer of a Get before the fence.
// expect: Invalid read of size 4\n.*{use}
// expect: 0 bytes inside a buffer of a pending MPI_Get{stack}{post}
// finding: pending-buffer-access 0,1 use post
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int value = 0;
  MPI_Win window = Expose(&size, 1);
  MPI_Win_fence(0, window);
  MPI_Get(&value, 1, MPI_INT, peer, 0, 1, MPI_INT, window);  // [post]
  if (bug) USE(value);                                       // [use]
  MPI_Win_fence(0, window);
  EXPECT(value == size);
  MPI_Win_free(&window);
}

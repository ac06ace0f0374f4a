// Puts ints into floats.
// finding: type-mismatch 0,1 put

#include "tests/checker/case.h"

static void Run(void) {
  int exposed = 0;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Win_fence(0, window);
  MPI_Put(&rank, 1, MPI_INT, peer, 0, 1, bug ? MPI_FLOAT : MPI_INT, window);  // [put]
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

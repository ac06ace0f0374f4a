// Two origins add to and multiply one element at once.
// finding: rma-atomic-mismatch 0,1 call

#include "tests/checker/case.h"

static void Run(void) {
  int exposed = 1;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Op op = bug && rank == 1 ? MPI_PROD : MPI_SUM;
  MPI_Win_fence(0, window);
  MPI_Accumulate(&size, 1, MPI_INT, 0, 0, 1, MPI_INT, op, window);  // [call]
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

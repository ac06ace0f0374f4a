// Two origins add an int and a float to one element at once.
// finding: rma-atomic-mismatch 0,1 call

#include "tests/checker/case.h"

static void Run(void) {
  int exposed = 0;
  const Anything zero = {{0}};
  MPI_Win window = Expose(&exposed, 1);
  MPI_Datatype type = bug && rank == 1 ? MPI_FLOAT : MPI_INT;
  MPI_Win_fence(0, window);
  MPI_Accumulate(&zero, 1, type, 0, 0, 1, type, MPI_SUM, window);  // [call]
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

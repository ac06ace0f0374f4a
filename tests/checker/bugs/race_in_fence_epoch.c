// Two origins put to one element; the twin's interleave.
// ranks: 3
// finding: rma-race 1,2 first second

#include "tests/checker/case.h"

static void Run(void) {
  int exposed[8];
  const int data[3] = {0};
  MPI_Datatype type = EverySecond(3);
  MPI_Win window = Expose(exposed, 8);
  MPI_Win_fence(0, window);
  if (rank == 1) MPI_Put(data, 3, MPI_INT, 0, 0, 1, type, window);        // [first]
  if (rank == 2) MPI_Put(data, 3, MPI_INT, 0, 1 + bug, 1, type, window);  // [second]
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  MPI_Type_free(&type);
}

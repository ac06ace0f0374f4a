// The end of a synchronous send tells that the receiver's Put is complete.

#include "tests/checker/case.h"

static void Run(void) {
  int exposed = 0;
  int token;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Win_lock_all(0, window);
  if (rank == 0) MPI_Ssend(&rank, 1, MPI_INT, 1, 0, WORLD);
  MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
  MPI_Win_flush(1, window);
  if (rank == 1) MPI_Recv(&token, 1, MPI_INT, 0, 0, WORLD, IGNORE);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

// Reads back a Put that is only locally complete.
// finding: rma-race 0 put get

#include "tests/checker/case.h"

static void Run(void) {
  int exposed = 0;
  int value;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Win_lock_all(0, window);
  if (rank == 0) {
    MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, window);  // [put]
    (bug ? MPI_Win_flush_local : MPI_Win_flush)(1, window);
    MPI_Get(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, window);  // [get]
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

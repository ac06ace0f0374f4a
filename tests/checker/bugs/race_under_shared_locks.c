// Two origins write under shared locks; the twin's are exclusive.
// ranks: 3
// finding: rma-race 1,2 put
// severity: warning error

#include "tests/checker/case.h"

static void Run(void) {
  int exposed = 0;
  MPI_Win window = Expose(&exposed, 1);
  if (rank != 0) {
    MPI_Win_lock(bug ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, window);  // [put]
    MPI_Win_unlock(0, window);
  }
  MPI_Win_free(&window);
}

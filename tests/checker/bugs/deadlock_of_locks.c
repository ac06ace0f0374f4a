// Takes two exclusive locks in opposite orders.
// finding: deadlock 0,1 second

#include "tests/checker/case.h"

static void Run(void) {
  MPI_Win window = Expose(&size, 1);
  const int first = bug ? rank : 0;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, first, 0, window);
  if (bug) MPI_Barrier(WORLD);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - first, 0, window);  // [second]
  MPI_Win_unlock(0, window);
  MPI_Win_unlock(1, window);
  MPI_Win_free(&window);
}

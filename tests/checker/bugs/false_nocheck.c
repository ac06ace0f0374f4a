// Asserts that nobody holds a conflicting lock, when a rank does.
// finding: false-assertion 0 get

#include "tests/checker/case.h"

static void Run(void) {
  int value;
  MPI_Win window = Expose(&size, 1);
  if (rank == 1) MPI_Win_lock(bug ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 1, 0, window);
  MPI_Barrier(WORLD);
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_SHARED, 1, MPI_MODE_NOCHECK, window);
    MPI_Get(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, window);  // [get]
    MPI_Win_unlock(1, window);
  }
  MPI_Barrier(WORLD);
  if (rank == 1) MPI_Win_unlock(1, window);
  MPI_Win_free(&window);
}

// A flag in a shared window orders the accesses to another window.
// ranks: 3

#include "tests/checker/case.h"

static void Run(void) {
  int exposed = 0;
  volatile int* flag;
  MPI_Aint bytes;
  int unit;
  MPI_Win shared;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Win_allocate_shared(sizeof(int), 1, MPI_INFO_NULL, WORLD, (void*)&flag, &shared);
  *flag = 1;
  MPI_Win_shared_query(shared, 0, &bytes, &unit, (void*)&flag);
  MPI_Win_lock_all(0, shared);
  MPI_Barrier(WORLD);
  while (*flag < rank) MPI_Win_sync(shared);
  if (rank != 0) {
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_unlock(0, window);
    MPI_Win_sync(shared);
    ++*flag;
  }
  MPI_Win_unlock_all(shared);
  MPI_Win_free(&shared);
  MPI_Win_free(&window);
}

// A rank stores an unset value, which its peer's plain store then replaces.

#include "tests/checker/case.h"

static void Run(void) {
  int* mine;
  int* theirs;
  MPI_Aint bytes;
  int unit;
  MPI_Win window;
  MPI_Win_allocate_shared(sizeof(int), 1, MPI_INFO_NULL, WORLD, (void*)&mine, &window);
  MPI_Win_shared_query(window, peer, &bytes, &unit, (void*)&theirs);
  int* unset = Fresh(1);
  memcpy(mine, unset, sizeof(int));
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
  MPI_Barrier(WORLD);
  *theirs = rank;
  MPI_Win_sync(window);
  MPI_Barrier(WORLD);
  MPI_Win_sync(window);
  EXPECT(*mine == peer);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  free(unset);
}

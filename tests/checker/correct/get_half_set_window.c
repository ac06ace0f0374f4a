// A Get brings along elements that nobody set or uses.

#include "tests/checker/case.h"

static void Run(void) {
  int* exposed = Fresh(kLarge);
  int* theirs = Fresh(kLarge);
  exposed[kLarge - 1] = rank;
  MPI_Win window = Expose(exposed, kLarge);
  MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, window);
  MPI_Get(theirs, kLarge, MPI_INT, peer, 0, kLarge, MPI_INT, window);
  MPI_Win_unlock(peer, window);
  EXPECT(theirs[kLarge - 1] == peer);
  MPI_Win_free(&window);
  free(theirs);
  free(exposed);
}

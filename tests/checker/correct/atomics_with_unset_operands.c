// MPI_NO_OP ignores its origin, and results need not be set.

#include "tests/checker/case.h"

static void Run(void) {
  int lock_word = 0;
  int* unset = Fresh(1);
  const int unlocked = 0;
  const int locked = 1;
  int old;
  MPI_Win window = Expose(&lock_word, 1);
  MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, window);
  MPI_Compare_and_swap(&locked, &unlocked, &old, MPI_INT, peer, 0, window);
  MPI_Win_flush(peer, window);
  EXPECT(old == unlocked);
  MPI_Fetch_and_op(unset, &old, MPI_INT, peer, 0, MPI_NO_OP, window);
  MPI_Win_unlock(peer, window);
  EXPECT(old == locked);
  MPI_Win_free(&window);
  free(unset);
}

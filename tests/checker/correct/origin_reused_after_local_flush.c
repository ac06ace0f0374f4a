// After MPI_Win_flush_local an origin buffer may change.

#include "tests/checker/case.h"

static void Run(void) {
  int total = 0;
  MPI_Win window = Expose(&total, 1);
  MPI_Win_lock_all(0, window);
  for (int i = 1; i <= 3; ++i) {
    MPI_Accumulate(&i, 1, MPI_INT, peer, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_flush_local(peer, window);
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  EXPECT(total == 6);
}

// A target polls a flag, resets it with a store, and asks for the next round.

#include "tests/checker/case.h"

static void Run(void) {
  volatile int flag = 0;
  const int one = 1;
  MPI_Win window = Expose((int*)&flag, 1);
  MPI_Win_lock_all(0, window);
  for (int round = 0; round < 5; ++round) {
    if (rank == round % 2) {
      MPI_Accumulate(&one, 1, MPI_INT, peer, 0, 1, MPI_INT, MPI_REPLACE, window);
      MPI_Win_flush(peer, window);
    } else {
      while (flag == 0) MPI_Win_sync(window);
      flag = 0;
    }
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

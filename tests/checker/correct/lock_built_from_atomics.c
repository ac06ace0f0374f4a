// A spin lock of atomics orders the Gets and Puts that it guards.
// ranks: 3

#include "tests/checker/case.h"

static void Run(void) {
  int exposed[2] = {0, 0};
  const int unlocked = 0;
  const int locked = 1;
  MPI_Win window = Expose(exposed, 2);
  MPI_Win_lock_all(0, window);
  for (int round = 0; round < 5; ++round) {
    int value = locked;
    while (value == locked) {
      MPI_Compare_and_swap(&locked, &unlocked, &value, MPI_INT, 0, 0, window);
      MPI_Win_flush(0, window);
    }
    MPI_Get(&value, 1, MPI_INT, 0, 1, 1, MPI_INT, window);
    MPI_Win_flush_local(0, window);
    ++value;
    MPI_Put(&value, 1, MPI_INT, 0, 1, 1, MPI_INT, window);
    MPI_Win_flush(0, window);
    MPI_Accumulate(&unlocked, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_REPLACE, window);
    MPI_Win_flush(0, window);
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  EXPECT(rank != 0 || exposed[1] == 15);
}

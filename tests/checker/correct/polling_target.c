// The target polls its window with plain loads.

#include "tests/checker/case.h"

static void Run(void) {
  int* exposed = Fresh(2);
  exposed[0] = 0;
  MPI_Win window = Expose(exposed, 2);
  const int one = 1;
  MPI_Win_lock_all(0, window);
  if (rank == 0) {
    MPI_Put(&one, 1, MPI_INT, 1, 1, 1, MPI_INT, window);
    MPI_Win_flush(1, window);
    MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
  } else {
    while (*(volatile int*)exposed == 0) {
    }
    EXPECT(exposed[1] == 1);
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  free(exposed);
}

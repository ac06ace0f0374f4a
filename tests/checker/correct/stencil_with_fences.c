// Each rank stores to its interior while its halo is written, in a small and a large window.

#include "tests/checker/case.h"

static void Run(void) {
  for (int count = 4; count <= 4000; count *= 1000) {
    int* grid = Filled(count, 0);
    MPI_Win window = Expose(grid, count);
    for (int step = 1; step <= 4; ++step) {
      MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
      MPI_Put(grid + 1, 1, MPI_INT, peer, 0, 1, MPI_INT, window);
      grid[2] = step;
      MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
      grid[1] = ++grid[0];
      MPI_Allreduce(MPI_IN_PLACE, grid + 3, 1, MPI_INT, MPI_MAX, WORLD);
    }
    MPI_Win_free(&window);
    EXPECT(grid[1] == 5);
    free(grid);
  }
}

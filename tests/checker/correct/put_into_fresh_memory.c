// A large Put defines window memory that the target never set.

#include "tests/checker/case.h"

static void Run(void) {
  int* exposed = Fresh(kLarge);
  int* mine = Filled(kLarge, rank);
  MPI_Win window = Expose(exposed, kLarge);
  MPI_Win_fence(0, window);
  MPI_Put(mine, kLarge, MPI_INT, peer, 0, kLarge, MPI_INT, window);
  EXPECT(mine[3] == rank + 3);
  MPI_Win_fence(0, window);
  for (int i = 0; i < kLarge; ++i) EXPECT(exposed[i] == peer + i);
  MPI_Win_free(&window);
  free(mine);
  free(exposed);
}

// A halo is fetched into the window that the peer reads beside it.

#include "tests/checker/case.h"

static void Run(void) {
  int* exposed = Fresh(2);
  exposed[0] = rank;
  MPI_Win window = Expose(exposed, 2);
  MPI_Win_fence(0, window);
  MPI_Get(exposed + 1, 1, MPI_INT, peer, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  EXPECT(exposed[1] == peer);
  MPI_Win_free(&window);
  free(exposed);
}

// Memory is attached, filled by the peer, detached and freed.

#include "tests/checker/case.h"

static void Run(void) {
  int* exposed = Fresh(2);
  MPI_Win window;
  MPI_Aint address;
  MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
  MPI_Win_attach(window, exposed, 2 * sizeof(int));
  MPI_Get_address(exposed + 1, &address);
  MPI_Sendrecv_replace(&address, 1, MPI_AINT, peer, 0, peer, 0, WORLD, IGNORE);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, window);
  MPI_Put(&rank, 1, MPI_INT, peer, address, 1, MPI_INT, window);
  MPI_Win_unlock(peer, window);
  MPI_Barrier(WORLD);
  MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, window);
  EXPECT(exposed[1] == peer);
  MPI_Win_unlock(rank, window);
  MPI_Win_detach(window, exposed);
  free(exposed);
  MPI_Win_free(&window);
}

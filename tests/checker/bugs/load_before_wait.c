// The target reads what has arrived, before it has closed its epoch.
// finding: rma-early-access 0,1 use put
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int exposed = 0;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Group group = Only(peer);
  if (rank == 0) {
    MPI_Win_start(group, 0, window);
    MPI_Put(&size, 1, MPI_INT, 1, 0, 1, MPI_INT, window);  // [put]
    MPI_Win_complete(window);
    MPI_Barrier(WORLD);
  } else {
    MPI_Win_post(group, 0, window);
    MPI_Barrier(WORLD);
    if (bug) USE(exposed);  // [use]
    MPI_Win_wait(window);
    EXPECT(exposed == size);
  }
  MPI_Group_free(&group);
  MPI_Win_free(&window);
}

// A broadcast orders only its root before the others, whoever relays it.
// ranks: 4
// finding: rma-race 2,3 put
// severity: warning error

#include "tests/checker/case.h"

static void Write(MPI_Win window) {
  MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, window);  // [put]
  MPI_Win_flush(1, window);
}

static void Run(void) {
  int exposed = 0;
  int token = 0;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Win_lock_all(0, window);
  if (rank == 2) Write(window);
  MPI_Bcast(&token, 1, MPI_INT, bug ? 0 : 2, WORLD);
  if (rank == 3) Write(window);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

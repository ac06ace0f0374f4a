// A request ends the loan while the epoch goes on.

#include "tests/checker/case.h"

static void Run(void) {
  int exposed[2] = {rank + 5, 0};
  int value;
  MPI_Win window = Expose(exposed, 2);
  MPI_Request request;
  MPI_Win_lock_all(0, window);
  MPI_Rget(&value, 1, MPI_INT, peer, 0, 1, MPI_INT, window, &request);
  MPI_Wait(&request, IGNORE);
  MPI_Rput(&value, 1, MPI_INT, peer, 1, 1, MPI_INT, window, &request);
  MPI_Wait(&request, IGNORE);
  value = 0;
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  EXPECT(exposed[1] == rank + 5);
}

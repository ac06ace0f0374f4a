// Reads the result of an atomic after flushing another target.
// expect: Invalid read of size 4\n.*{use}
// expect: buffer of a pending MPI_Fetch_and_op{stack}{post}
// finding: pending-buffer-access 0,1 use post
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int counter = 0;
  int ticket;
  MPI_Win window = Expose(&counter, 1);
  MPI_Win_lock_all(0, window);
  MPI_Fetch_and_op(&size, &ticket, MPI_INT, peer, 0, MPI_SUM, window);  // [post]
  MPI_Win_flush(bug ? rank : peer, window);
  USE(ticket);  // [use]
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

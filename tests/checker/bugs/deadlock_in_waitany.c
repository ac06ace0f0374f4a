// Waits for either of two messages whose tags nobody sends.
// finding: deadlock 0,1 wait
// says: has an unreceived message from rank 1, tag 7

#include "tests/checker/case.h"

static void Run(void) {
  int values[2];
  MPI_Request requests[2];
  if (rank == 1) {
    for (int i = 0; i < 2; ++i) MPI_Send(&rank, 1, MPI_INT, 0, bug ? 7 : i, WORLD);
    return;
  }
  for (int i = 0; i < 2; ++i) MPI_Irecv(&values[i], 1, MPI_INT, 1, i, WORLD, &requests[i]);
  for (int i = 0, index; i < 2; ++i) MPI_Waitany(2, requests, &index, IGNORE);  // [wait]
}

// Posts two receives that share an element.
// finding: buffer-overlap 0,1 first second

#include "tests/checker/case.h"

static void Run(void) {
  int data[4];
  const int sent[] = {1, 2};
  MPI_Request requests[2];
  MPI_Irecv(data, 2, MPI_INT, peer, 0, WORLD, &requests[0]);            // [first]
  MPI_Irecv(data + 2 - bug, 2, MPI_INT, peer, 0, WORLD, &requests[1]);  // [second]
  for (int i = 0; i < 2; ++i) MPI_Send(sent, 2, MPI_INT, peer, 0, WORLD);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

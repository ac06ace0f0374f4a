// At the edge of a halo exchange, the buffer need not exist.

#include "tests/checker/case.h"

static void Run(void) {
  int edge[1] = {4};
  MPI_Request requests[2];
  MPI_Irecv(edge, 50, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
  MPI_Isend(edge, 50, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
  EXPECT(++edge[0] == 5);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

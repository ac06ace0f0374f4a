// Each step changes the buffer of a pending send.

#include "tests/checker/case.h"

static void Run(void) {
  int edge[16] = {0};
  int halo[16];
  for (int step = 0; step < 5; ++step) {
    MPI_Request request;
    MPI_Isend(edge, 16, MPI_INT, peer, 0, WORLD, &request);  // [send]
    MPI_Recv(halo, 16, MPI_INT, peer, 0, WORLD, IGNORE);
    if (!bug) MPI_Wait(&request, IGNORE);
    edge[5] = halo[5] + 1;  // [store]
    MPI_Wait(&request, IGNORE);
  }
}

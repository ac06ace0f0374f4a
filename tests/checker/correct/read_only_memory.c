// Constants are sent and broadcast without being written.

#include "tests/checker/case.h"

static void Run(void) {
  static const int kTable[] = {3, 1, 4};
  int copy[3];
  MPI_Request request;
  MPI_Isend(kTable, 3, MPI_INT, peer, 0, WORLD, &request);
  MPI_Recv(copy, 3, MPI_INT, peer, 0, WORLD, IGNORE);
  MPI_Wait(&request, IGNORE);
  MPI_Bcast(rank == 0 ? (void*)kTable : copy, 3, MPI_INT, 0, WORLD);
  EXPECT(copy[2] == 4);
}

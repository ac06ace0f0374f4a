// A later message tells that a freed receive has arrived.

#include "tests/checker/case.h"

static void Run(void) {
  int value;
  MPI_Request request;
  MPI_Irecv(&value, 1, MPI_INT, peer, 0, WORLD, &request);
  MPI_Request_free(&request);
  MPI_Send(&rank, 1, MPI_INT, peer, 0, WORLD);
  MPI_Sendrecv(NULL, 0, MPI_INT, peer, 1, NULL, 0, MPI_INT, peer, 1, WORLD, IGNORE);
  EXPECT(value == peer);
}

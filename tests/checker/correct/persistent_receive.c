// Between its rounds, a persistent request's buffer is the program's.

#include "tests/checker/case.h"

static void Run(void) {
  int value = -1;
  MPI_Request request;
  MPI_Recv_init(&value, 1, MPI_INT, peer, 0, WORLD, &request);
  for (int round = 0; round < 3; ++round) {
    EXPECT(value == round - 1);
    MPI_Start(&request);
    MPI_Send(&round, 1, MPI_INT, peer, 0, WORLD);
    MPI_Wait(&request, IGNORE);
  }
  MPI_Request_free(&request);
}

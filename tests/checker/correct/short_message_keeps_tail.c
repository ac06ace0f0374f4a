// What a short message does not fill stays defined.

#include "tests/checker/case.h"

static void Run(void) {
  int* data = Filled(4, 10);
  MPI_Request request;
  MPI_Irecv(data, 4, MPI_INT, peer, 0, WORLD, &request);
  MPI_Send(&rank, 1, MPI_INT, peer, 0, WORLD);
  MPI_Wait(&request, IGNORE);
  EXPECT(data[0] == peer && data[3] == 13);
  free(data);
}

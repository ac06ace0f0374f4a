// After MPI_Request_free, a reply tells that the buffer may be reused.

#include "tests/checker/case.h"

static void Run(void) {
  int* data = Filled(kLarge, 0);
  if (rank == 0) {
    MPI_Request request;
    MPI_Isend(data, kLarge, MPI_INT, 1, 0, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Recv(data, 1, MPI_INT, 1, 1, WORLD, IGNORE);
  } else {
    MPI_Recv(data, kLarge, MPI_INT, 0, 0, WORLD, IGNORE);
    MPI_Send(data + 9, 1, MPI_INT, 0, 1, WORLD);
  }
  EXPECT(data[0] == 9 * (1 - rank));
  free(data);
}

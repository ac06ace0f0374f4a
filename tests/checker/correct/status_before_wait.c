// MPI_Request_get_status tells of completion too.

#include "tests/checker/case.h"

static void Run(void) {
  int value;
  MPI_Request request;
  MPI_Status status;
  MPI_Irecv(&value, 1, MPI_INT, peer, 4, WORLD, &request);
  MPI_Send(&rank, 1, MPI_INT, peer, 4, WORLD);
  for (int done = 0; !done;) MPI_Request_get_status(request, &done, &status);
  EXPECT(value == peer && status.MPI_TAG == 4);
  value = 9;
  MPI_Wait(&request, IGNORE);
  EXPECT(value == 9);
}

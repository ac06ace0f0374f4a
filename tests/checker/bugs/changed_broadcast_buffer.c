// The root changes the buffer of a persistent broadcast that it has started.
// finding: buffer-changed 0 start wait

#include "tests/checker/case.h"

static void Run(void) {
  int value = 1;
  MPI_Request request;
  MPI_Bcast_init(&value, 1, MPI_INT, 0, WORLD, MPI_INFO_NULL, &request);
  value = 2;
  MPI_Start(&request);  // [start]
  if (bug && rank == 0) value = 3;
  MPI_Wait(&request, IGNORE);  // [wait]
  MPI_Request_free(&request);
}

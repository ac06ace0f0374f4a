// A cancelled receive leaves its buffer as it was.

#include "tests/checker/case.h"

static void Run(void) {
  int data[4];
  data[2] = 5;
  MPI_Request request;
  MPI_Irecv(data, 4, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, IGNORE);
  EXPECT(data[2] == 5);
}

// Changes a partition after marking it ready.
// finding: buffer-changed 0 ready wait

#include "tests/checker/case.h"

static void Run(void) {
  int data[2] = {1, 2};
  MPI_Request request;
  if (rank == 0) MPI_Psend_init(data, 2, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(data, 1, 2, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (rank == 0) {
    MPI_Pready(0, request);  // [ready]
    data[bug ? 0 : 1] = 7;
    MPI_Pready(1, request);
  }
  MPI_Wait(&request, IGNORE);  // [wait]
  MPI_Request_free(&request);
}

// The two sides of a partitioned transfer have different types.
// finding: type-mismatch 0,1 send receive

#include "tests/checker/case.h"

static void Run(void) {
  Anything data = {{0}};
  MPI_Request request;
  MPI_Datatype type = bug ? MPI_FLOAT : MPI_INT;
  if (rank == 0) {
    MPI_Psend_init((void*)&data, 1, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);  // [send]
  } else {
    MPI_Precv_init((void*)&data, 1, 1, type, 0, 0, WORLD, MPI_INFO_NULL, &request);  // [receive]
  }
  MPI_Start(&request);
  if (rank == 0) MPI_Pready(0, request);
  MPI_Wait(&request, IGNORE);
  MPI_Request_free(&request);
}

// Reads one partition when another has arrived.
// finding: pending-buffer-access 1 use start
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* data = Filled(2, 0);
  MPI_Request request;
  if (rank == 0) MPI_Psend_init(data, 2, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(data, 2, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);  // [start]
  if (rank == 0) MPI_Pready_range(0, 1, request);
  for (int arrived = rank == 0; !arrived;) MPI_Parrived(request, 0, &arrived);
  USE(data[bug]);  // [use]
  MPI_Wait(&request, IGNORE);
  MPI_Request_free(&request);
  free(data);
}

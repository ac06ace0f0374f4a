// With MPI_IN_PLACE, only a rank's own block is set beforehand.

#include "tests/checker/case.h"

static void Run(void) {
  int* all = Fresh(size);
  all[rank] = rank + 1;
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, 1, MPI_INT, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, all, size, MPI_INT, MPI_SUM, WORLD);
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, 1, MPI_INT, WORLD);
  EXPECT(all[peer] == 2 * (rank + 1));
  free(all);
}

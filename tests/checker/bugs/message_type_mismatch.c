// Receives floats where ints were sent.
// finding: type-mismatch 0,1 send receive
// says: 2 x MPI_FLOAT

#include "tests/checker/case.h"

static void Run(void) {
  Anything data = {{0}};
  if (rank == 0) MPI_Send((void*)&data, 2, MPI_INT, 1, 0, WORLD);  // [send]
  if (rank == 1)
    MPI_Recv((void*)&data, 4, bug ? MPI_FLOAT : MPI_INT, 0, 0, WORLD, IGNORE);  // [receive]
}

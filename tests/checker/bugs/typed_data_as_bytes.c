// Receives as bytes what was sent as ints.
// finding: untyped-bytes 0,1 send receive
// severity: warning

#include "tests/checker/case.h"

static void Run(void) {
  int value = 0;
  if (rank == 0) MPI_Send(&value, bug ? 1 : 4, bug ? MPI_INT : MPI_BYTE, 1, 0, WORLD);  // [send]
  if (rank == 1) MPI_Recv(&value, 4, MPI_BYTE, 0, 0, WORLD, IGNORE);                    // [receive]
}

// Sends may overlap, and end in any order.

#include "tests/checker/case.h"

static void Run(void) {
  int* mine = Filled(kLarge, rank);
  int* theirs = Fresh(kLarge);
  MPI_Request requests[2];
  MPI_Isend(mine, kLarge, MPI_INT, peer, 0, WORLD, &requests[0]);
  MPI_Isend(mine + 1, 3, MPI_INT, peer, 1, WORLD, &requests[1]);
  MPI_Recv(theirs, 3, MPI_INT, peer, 1, WORLD, IGNORE);
  MPI_Wait(&requests[1], IGNORE);
  MPI_Recv(theirs, kLarge, MPI_INT, peer, 0, WORLD, IGNORE);
  MPI_Wait(&requests[0], IGNORE);
  EXPECT(theirs[1] == peer + 1);
  free(mine);
  free(theirs);
}

// A pending send's buffer may be read.

#include "tests/checker/case.h"

static void Run(void) {
  int* mine = Filled(kLarge, rank);
  int* theirs = Fresh(kLarge);
  MPI_Request request;
  MPI_Issend(mine, kLarge, MPI_INT, peer, 0, WORLD, &request);
  EXPECT(mine[7] == rank + 7);
  MPI_Recv(theirs, kLarge, MPI_INT, peer, 0, WORLD, IGNORE);
  MPI_Wait(&request, IGNORE);
  free(mine);
  free(theirs);
}

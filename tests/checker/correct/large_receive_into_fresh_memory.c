// A large message defines all of its buffer.

#include "tests/checker/case.h"

static void Run(void) {
  int* mine = Filled(10 * kLarge, rank);
  int* theirs = Fresh(10 * kLarge);
  MPI_Request request;
  MPI_Irecv(theirs, 10 * kLarge, MPI_INT, peer, 0, WORLD, &request);
  MPI_Send(mine, 10 * kLarge, MPI_INT, peer, 0, WORLD);
  MPI_Wait(&request, IGNORE);
  for (int i = 0; i < 10 * kLarge; ++i) EXPECT(theirs[i] == peer + i);
  free(mine);
  free(theirs);
}

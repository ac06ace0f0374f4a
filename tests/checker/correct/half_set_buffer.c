// Only the set half of a message is used, be it small or large.

#include "tests/checker/case.h"

static void Run(void) {
  for (int count = 10; count <= kLarge; count *= 10000) {
    int* mine = Fresh(count);
    int* theirs = Fresh(count);
    for (int i = 0; i < count / 2; ++i) mine[i] = i;
    MPI_Request request;
    MPI_Isend(mine, count, MPI_INT, peer, 0, WORLD, &request);
    MPI_Recv(theirs, count, MPI_INT, peer, 0, WORLD, IGNORE);
    MPI_Wait(&request, IGNORE);
    for (int i = 0; i < count / 2; ++i) EXPECT(theirs[i] == i);
    free(mine);
    free(theirs);
  }
}

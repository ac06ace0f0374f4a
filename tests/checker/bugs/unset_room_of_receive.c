// Branches on a number that a short message did not reach, and that was never set.
// expect: uninitialised value\(s\)\n.*{use}
// finding: undefined-value 0,1 use made
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* room = malloc(kLarge * sizeof(int));  // [made]
  memset(room, 0, kLarge / 2 * sizeof(int));
  memset(room + kLarge / 2 + bug, 0, (kLarge / 2 - bug) * sizeof(int));
  for (int round = 0; round < 2; ++round) {
    MPI_Request request;
    MPI_Irecv(room + round, kLarge - 1, MPI_INT, peer, 0, WORLD, &request);
    MPI_Send(&size, 1, MPI_INT, peer, 0, WORLD);
    MPI_Wait(&request, IGNORE);
    EXPECT(room[round] == size && room[round + 1] == 0 && room[kLarge - 1] == 0);
  }
  USE(room[kLarge / 2]);  // [use]
  free(room);
}

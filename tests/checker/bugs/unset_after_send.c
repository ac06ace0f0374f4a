// Branches on an element, deep in a large message, that the sender never set.
// valgrind: --track-origins=yes
// expect: uninitialised value\(s\)\n.*{use}
// expect: created by a client request{stack}{receive}
// finding: undefined-value 0,1 use receive send
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* data = Fresh(kLarge);
  if (rank == 0) {
    for (int i = 0; i < kLarge - bug; ++i) data[i] = i;
    MPI_Send(data, kLarge, MPI_INT, 1, 0, WORLD);  // [send]
  } else {
    memset(data, 0, kLarge * sizeof(int));
    MPI_Recv(data, kLarge, MPI_INT, 0, 0, WORLD, IGNORE);  // [receive]
    USE(data[kLarge - 2]);
    USE(data[kLarge - 1]);  // [use]
  }
  free(data);
}

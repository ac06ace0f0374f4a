// Sends more than the buffer holds.
// expect: Unaddressable byte{stack}{call}
// expect: 0 bytes after a block of size 16
// finding: bad-buffer 0,1 call
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* data = Filled(4, 0);
  int received[5];
  MPI_Request request;
  MPI_Irecv(received, 5, MPI_INT, peer, 0, WORLD, &request);
  MPI_Send(data, 4 + bug, MPI_INT, peer, 0, WORLD);  // [call]
  MPI_Wait(&request, IGNORE);
  free(data);
}

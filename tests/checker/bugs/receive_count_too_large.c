// Offers more room than the buffer has, though the message fits.
// expect: Unaddressable byte{stack}{call}
// finding: bad-buffer 0,1 call
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* data = Fresh(4);
  MPI_Request request;
  MPI_Irecv(data, 4 + bug, MPI_INT, peer, 0, WORLD, &request);  // [call]
  MPI_Send(&rank, 1, MPI_INT, peer, 0, WORLD);
  MPI_Wait(&request, IGNORE);
  EXPECT(data[0] == peer);
  free(data);
}

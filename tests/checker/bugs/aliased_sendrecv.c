// Sends and receives strided buffers that share elements; the twin's interleave.
// finding: buffer-alias 0,1 call

#include "tests/checker/case.h"

static void Run(void) {
  int data[8] = {0};
  MPI_Datatype type = EverySecond(3);
  int* into = data + 1 + bug;
  MPI_Sendrecv(data, 1, type, peer, 0, into, 1, type, peer, 0, WORLD, IGNORE);  // [call]
  MPI_Type_free(&type);
}

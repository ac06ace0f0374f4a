// Writes to an element of a pending strided receive, on the stack.
// expect: Invalid write of size 4\n.*{use}
// expect: 8 bytes inside a buffer of a pending MPI_Start{stack}{post}
// finding: pending-buffer-access 0,1 use post
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int data[4];
  const int sent[] = {1, 2};
  MPI_Datatype type = EverySecond(2);
  MPI_Request request;
  MPI_Recv_init(data, 1, type, peer, 0, WORLD, &request);
  MPI_Start(&request);    // [post]
  data[bug ? 2 : 1] = 0;  // [use]
  MPI_Send(sent, 2, MPI_INT, peer, 0, WORLD);
  MPI_Wait(&request, IGNORE);
  MPI_Request_free(&request);
  MPI_Type_free(&type);
}

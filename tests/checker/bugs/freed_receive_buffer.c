// Frees the block in whose middle a receive is pending.
// expect: MPI_Irecv was freed
// expect: posted +at {post}
// expect: noticed +at {wait}
// finding: buffer-freed 0,1 post wait free
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* data = Fresh(5000);
  MPI_Request request;
  MPI_Irecv(data + 4000, 1, MPI_INT, peer, 0, WORLD, &request);  // [post]
  if (bug) free(data);                                           // [free]
  MPI_Send(&rank, 1, MPI_INT, peer, 0, WORLD);
  MPI_Wait(&request, IGNORE);  // [wait]
  if (!bug) free(data);
}

// Frees the buffer of a pending receive.
// expect: MPI_Irecv was freed\n  posted +at {post}.*\n  noticed +at {wait}

#include "tests/checker/case.h"

static void Run(void) {
  int* data = Fresh(1);
  MPI_Request request;
  MPI_Irecv(data, 1, MPI_INT, peer, 0, WORLD, &request);  // [post]
  if (bug) free(data);
  MPI_Send(&rank, 1, MPI_INT, peer, 0, WORLD);
  MPI_Wait(&request, IGNORE);  // [wait]
  if (!bug) free(data);
}

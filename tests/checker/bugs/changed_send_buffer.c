// Changes the buffer of a pending send that has long left.
// expect: MPI_Isend was changed \(bytes 4-4 of 8\)
// expect: posted +at {post}
// expect: noticed +at {wait}
// finding: buffer-changed 0,1 post wait

#include "tests/checker/case.h"

static void Run(void) {
  int data[2] = {0, 0};
  int received[2];
  MPI_Request request;
  MPI_Isend(data, 2, MPI_INT, peer, 0, WORLD, &request);  // [post]
  MPI_Recv(received, 2, MPI_INT, peer, 0, WORLD, IGNORE);
  data[1] = bug;
  MPI_Wait(&request, IGNORE);  // [wait]
}

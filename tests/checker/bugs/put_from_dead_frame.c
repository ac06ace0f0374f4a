// Returns from the function whose variable a pending Put reads.
// expect: MPI_Put went out of scope
// expect: posted +at {post}
// expect: noticed +at {fence}
// finding: buffer-out-of-scope 0,1 post fence

#include "tests/checker/case.h"

static void PutRank(MPI_Win window) {
  const int copies[64] = {rank};
  MPI_Put(bug ? copies : &rank, 1, MPI_INT, peer, 0, 1, MPI_INT, window);  // [post]
}

static void Run(void) {
  int exposed = 0;
  MPI_Win window = Expose(&exposed, 1);
  MPI_Win_fence(0, window);
  PutRank(window);
  MPI_Win_fence(0, window);  // [fence]
  MPI_Win_free(&window);
}

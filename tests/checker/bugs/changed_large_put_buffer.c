// Changes one byte, deep in the buffer of a pending Put.
// finding: buffer-changed 0 post fence
// says: bytes 399996-399996 of 400000

#include "tests/checker/case.h"

static void Run(void) {
  int* exposed = Fresh(kLarge);
  int* data = Filled(kLarge, 0);
  MPI_Win window = Expose(exposed, kLarge);
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Put(data, kLarge, MPI_INT, 1, 0, kLarge, MPI_INT, window);  // [post]
  data[kLarge - 1] ^= bug;
  MPI_Win_fence(0, window);  // [fence]
  MPI_Win_free(&window);
  free(data);
  free(exposed);
}

// Receives into two objects of a pool of its own, and the red zone between them.
// expect: Invalid read of size 8{stack}{call}
// finding: memory-error 0,1 call made
// needs: shadow

#include <valgrind/memcheck.h>

#include "tests/checker/case.h"

static void Run(void) {
  int* pool = calloc(2 * kLarge + 2, sizeof(int));  // [made]
  VALGRIND_MAKE_MEM_NOACCESS(pool + kLarge, 2 * sizeof(int));
  MPI_Request request;
  MPI_Irecv(pool, bug ? 2 * kLarge : kLarge, MPI_INT, peer, 0, WORLD, &request);  // [call]
  MPI_Send(&size, 1, MPI_INT, peer, 0, WORLD);
  MPI_Wait(&request, IGNORE);
  EXPECT(pool[0] == size);
  free(pool);
}

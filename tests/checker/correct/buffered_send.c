// The attached buffer is never set, and a buffered send's is reused at once.

#include "tests/checker/case.h"

static void Run(void) {
  const int bytes = kLarge * (int)sizeof(int) + MPI_BSEND_OVERHEAD;
  void* space = malloc(bytes);
  int* data = Filled(kLarge, rank);
  MPI_Buffer_attach(space, bytes);
  MPI_Bsend(data, kLarge, MPI_INT, peer, 0, WORLD);
  MPI_Recv(data, kLarge, MPI_INT, peer, 0, WORLD, IGNORE);
  EXPECT(data[5] == peer + 5);
  int detached;
  MPI_Buffer_detach((void*)&space, &detached);
  free(space);
  free(data);
}

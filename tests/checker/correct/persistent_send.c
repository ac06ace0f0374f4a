// A persistent send's buffer is set after MPI_Send_init, and changed between rounds.

#include "tests/checker/case.h"

static void Run(void) {
  int value;
  int received;
  MPI_Request request;
  // NOLINTNEXTLINE(clang-diagnostic-uninitialized-const-pointer): it is set before each start.
  MPI_Send_init(&value, 1, MPI_INT, peer, 0, WORLD, &request);
  for (value = 0; value < 3; ++value) {
    MPI_Start(&request);
    MPI_Recv(&received, 1, MPI_INT, peer, 0, WORLD, IGNORE);
    MPI_Wait(&request, IGNORE);
    EXPECT(received == value);
  }
  MPI_Request_free(&request);
}

// Ranks 2 and 3 wait for each other, but rank 2 will yet relay the late root's broadcast.
// ranks: 4

#include "tests/checker/case.h"

static void Run(void) {
  int value = rank;
  MPI_Request request;
  if (rank == 0) sleep(1);
  MPI_Ibcast(&value, 1, MPI_INT, 0, WORLD, &request);
  if (rank == 2) MPI_Recv(NULL, 0, MPI_INT, 3, 0, WORLD, IGNORE);
  MPI_Wait(&request, IGNORE);
  if (rank == 3) MPI_Send(NULL, 0, MPI_INT, 2, 0, WORLD);
  EXPECT(value == 0);
}

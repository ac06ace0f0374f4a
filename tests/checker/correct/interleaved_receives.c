// Two pending receives fill each other's gaps.

#include "tests/checker/case.h"

static void Run(void) {
  int data[8];
  const int sent[] = {1, 2, 3, 4};
  MPI_Datatype type = EverySecond(4);
  MPI_Request requests[2];
  for (int i = 0; i < 2; ++i) MPI_Irecv(data + i, 1, type, peer, i, WORLD, &requests[i]);
  for (int i = 0; i < 2; ++i) MPI_Send(sent, 4, MPI_INT, peer, i, WORLD);
  MPI_Wait(&requests[1], IGNORE);
  EXPECT(data[7] == 4);
  MPI_Wait(&requests[0], IGNORE);
  EXPECT(data[6] == 4);
  MPI_Type_free(&type);
}

// The gaps of a pending receive stay the program's.

#include "tests/checker/case.h"

static void Run(void) {
  int data[8];
  MPI_Datatype type = EverySecond(4);
  MPI_Request request;
  MPI_Irecv(data, 1, type, peer, 0, WORLD, &request);
  for (int i = 1; i < 8; i += 2) data[i] = i;
  MPI_Send(data + 1, 1, type, peer, 0, WORLD);
  MPI_Type_free(&type);
  MPI_Wait(&request, IGNORE);
  for (int i = 0; i < 8; ++i) EXPECT(data[i] == (i | 1));
}

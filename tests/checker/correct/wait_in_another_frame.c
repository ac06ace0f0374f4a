// A receive is posted in one function and completed in another.

#include "tests/checker/case.h"

static void Post(int* into, MPI_Request* request) {
  MPI_Irecv(into, 1, MPI_INT, peer, 0, WORLD, request);
}

static void Complete(MPI_Request* request) {
  int sent[300] = {rank};
  MPI_Send(sent, 1, MPI_INT, peer, 0, WORLD);
  MPI_Wait(request, IGNORE);
}

static void Run(void) {
  int value;
  MPI_Request request;
  Post(&value, &request);
  Complete(&request);
  EXPECT(value == peer);
}

// Rank 0 polls, in the way that the argument names, for what rank 1 never sends. It gives up once
// it has input.

#include <poll.h>

#include "tests/checker/case_parts.h"

static int HasInput(void) {
  struct pollfd input = {0, POLLIN, 0};
  return poll(&input, 1, 0) > 0 && getchar() != EOF;
}

int main(int argc, char** argv) {
  Start(argc, argv);
  if (rank == 0) {
    int done = 0;
    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_INT, 1, 0, WORLD, &request);  // [post]
    puts("polling");
    while (!HasInput()) {
      for (int i = 0; strcmp(argv[1], "work") == 0 && i < 1000000; ++i) ++uses;
      if (strcmp(argv[1], "probe") == 0) {
        MPI_Iprobe(MPI_ANY_SOURCE, 1, WORLD, &done, IGNORE);  // [probe]
      } else {
        MPI_Test(&request, &done, IGNORE);
      }
    }
    MPI_Cancel(&request);
    MPI_Wait(&request, IGNORE);
  }
  MPI_Barrier(WORLD);
  return MPI_Finalize();
}

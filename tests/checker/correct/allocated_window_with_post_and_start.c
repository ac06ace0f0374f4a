// An allocated window is filled in a general active epoch.

#include "tests/checker/case.h"

static void Run(void) {
  int* exposed;
  MPI_Win window;
  MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, (void*)&exposed, &window);
  MPI_Group group = Only(peer);
  MPI_Win_post(group, 0, window);
  MPI_Win_start(group, 0, window);
  MPI_Accumulate(&rank, 1, MPI_INT, peer, 0, 1, MPI_INT, MPI_REPLACE, window);
  MPI_Win_complete(window);
  MPI_Win_wait(window);
  EXPECT(*exposed == peer);
  MPI_Group_free(&group);
  MPI_Win_free(&window);
}

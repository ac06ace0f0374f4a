// A struct's padding is never set, and is sent along.

#include "tests/checker/case.h"

static void Run(void) {
  struct {
    char flag;
    double value;
  } mine, theirs;
  mine.flag = 'x';
  mine.value = rank;
  MPI_Sendrecv(&mine, sizeof mine, MPI_BYTE, peer, 0, &theirs, sizeof theirs, MPI_BYTE, peer, 0,
               WORLD, IGNORE);
  EXPECT(theirs.flag == 'x' && theirs.value == peer);
  MPI_Bcast(&mine, sizeof mine, MPI_BYTE, 0, WORLD);
  EXPECT(mine.value == 0);
}

// Definedness is kept bit by bit.

#include "tests/checker/case.h"

static void Run(void) {
  struct {
    unsigned set : 3;
    unsigned unset : 5;
  } mine, theirs;
  mine.set = 5;
  MPI_Sendrecv(&mine, sizeof mine, MPI_BYTE, peer, 0, &theirs, sizeof theirs, MPI_BYTE, peer, 0,
               WORLD, IGNORE);
  EXPECT(theirs.set == 5);
}

// A whole pack buffer is sent, though only its start is used.

#include "tests/checker/case.h"

static void Run(void) {
  char packed[64];
  int position = 0;
  int value;
  MPI_Pack(&rank, 1, MPI_INT, packed, sizeof packed, &position, WORLD);
  MPI_Sendrecv_replace(packed, sizeof packed, MPI_PACKED, peer, 0, peer, 0, WORLD, IGNORE);
  position = 0;
  MPI_Unpack(packed, sizeof packed, &position, &value, 1, MPI_INT, WORLD);
  EXPECT(value == peer);
}

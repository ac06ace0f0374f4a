// The ranks broadcast different counts.
// finding: collective-mismatch 0,1 call
// says: different sizes

#include "tests/checker/case.h"

static void Run(void) {
  int data[2] = {0};
  MPI_Bcast(data, 1 + bug * rank, MPI_INT, 0, WORLD);  // [call]
}

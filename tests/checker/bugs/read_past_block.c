// An ordinary memory error, with no MPI in it.
// finding: memory-error 0,1 use
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  int* data = Filled(2, 0);
  USE(data[1 + bug]);  // [use]
  free(data);
}

// Aborts.
// finding: crash 1 abort
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  if (bug && rank == 1) abort();  // [abort]
}

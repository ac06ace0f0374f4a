// Aborts.
// finding: crash 1 abort

#include "tests/checker/case.h"

static void Run(void) {
  if (bug && rank == 1) abort();  // [abort]
}

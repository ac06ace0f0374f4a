// A rank leaves by exit.
// finding: missing-finalize 1 exit

#include "tests/checker/case.h"

static void Run(void) {
  if (bug && rank == 1) exit(0);  // [exit]
}

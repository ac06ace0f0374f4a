// Never frees a datatype.
// finding: unfreed-handle 0,1 create
// severity: warning

#include "tests/checker/case.h"

static void Run(void) {
  MPI_Datatype type;
  MPI_Type_contiguous(2, MPI_INT, &type);  // [create]
  if (!bug) MPI_Type_free(&type);
}

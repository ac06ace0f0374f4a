// Loses a block of MPI_Alloc_mem.
// finding: leak 0,1 allocate
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  void* block;
  MPI_Alloc_mem(64, MPI_INFO_NULL, (void*)&block);  // [allocate]
  if (!bug) MPI_Free_mem(block);
}

// No operation uses the outer window any more, so nothing may read its memory.

#include "tests/checker/case.h"

static void Run(void) {
  int* memory;
  MPI_Win inner;
  MPI_Win outer;
  MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, (void*)&memory, &inner);
  MPI_Win_create(memory, sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &outer);
  MPI_Win_free(&inner);
  MPI_Win_free(&outer);
}

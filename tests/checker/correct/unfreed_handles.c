// Handles that are left at MPI_Finalize are no leaks of the library's.

#include "tests/checker/case.h"

static void Run(void) {
  MPI_Comm comm;
  MPI_Info info;
  MPI_Win window;
  int* base;
  MPI_Comm_dup(WORLD, &comm);
  MPI_Info_create(&info);
  MPI_Win_allocate(8, 1, info, comm, (void*)&base, &window);
  EXPECT(EverySecond(2) != MPI_DATATYPE_NULL && Only(0) != MPI_GROUP_NULL);
}

// A profiling tool: it takes the place of one MPI function.

#include <mpi.h>
#include <stdio.h>

int MPI_Finalize(void) {
  puts("profiled");
  return PMPI_Finalize();
}

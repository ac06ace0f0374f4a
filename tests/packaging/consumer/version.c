#include <mpi.h>
#include <stdio.h>

int main(void) {
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(version, &length);
  return puts(version) < 0;
}

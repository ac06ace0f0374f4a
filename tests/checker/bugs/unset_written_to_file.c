// Writes a value that was never set to a file. The padding of a long double is no such value.
// finding: undefined-argument 0,1 write
// needs: shadow

#include "tests/checker/case.h"

static void Run(void) {
  long double* values = malloc(2 * sizeof *values);
  values[0] = 1;
  if (!bug) values[1] = 2;
  MPI_File file;
  MPI_File_open(WORLD, "/dev/null", MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_all(file, values, 2, MPI_LONG_DOUBLE, IGNORE);  // [write]
  MPI_File_close(&file);
  free(values);
}

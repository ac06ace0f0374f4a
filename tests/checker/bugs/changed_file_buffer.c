// Changes the buffer of a pending write to a file.
// finding: buffer-changed 0,1 post wait

#include "tests/checker/case.h"

static void Run(void) {
  int value = 1;
  MPI_File file;
  MPI_Request request;
  MPI_File_open(MPI_COMM_SELF, "/dev/null", MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_iwrite(file, &value, 1, MPI_INT, &request);  // [post]
  if (bug) value = 2;
  MPI_Wait(&request, IGNORE);  // [wait]
  MPI_File_close(&file);
}

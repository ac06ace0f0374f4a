#include <mpi.h>

int is_ignored(const MPI_F08_status* status) {  // NOLINT(readability-identifier-naming)
  return status == MPI_F08_STATUS_IGNORE && (const MPI_Fint*)status == MPI_F_STATUS_IGNORE;
}

// Returns the integer that Fortran has stored, and stores a pointer in its place.
int exchange_attributes(MPI_Fint comm, int key) {  // NOLINT(readability-identifier-naming)
  MPI_Aint* stored = 0;
  int found = 0;
  MPI_Comm_get_attr(MPI_Comm_f2c(comm), key, (void*)&stored, &found);
  const int value = found ? (int)*stored : -1;
  MPI_Comm_set_attr(MPI_Comm_f2c(comm), key, (void*)17);
  return value;
}

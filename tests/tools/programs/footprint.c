// Reduces, and prints the mean of the ranks' proportional set sizes in KiB: shared pages count
// once.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long ProportionalSetSize(void) {
  char line[256];
  long size = 0;
  FILE* file = fopen("/proc/self/smaps_rollup", "r");
  while (fgets(line, sizeof line, file) != NULL) {
    if (strncmp(line, "Pss:", 4) == 0) size = strtol(line + 4, NULL, 10);
  }
  fclose(file);
  return size;
}

int main(int argc, char** argv) {
  int rank;
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  long sum = rank;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  if (sum != (long)size * (size - 1) / 2) MPI_Abort(MPI_COMM_WORLD, 1);
  sum = ProportionalSetSize();
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%ld\n", sum / size);
  return MPI_Finalize();
}

// A small code with an old bug that does no harm yet: it sends an int, and receives it as unsigned.
#include <mpi.h>
#include <string.h>

static int Pass(int rank, int size) {
  unsigned token = 0;
  const int previous = (rank + size - 1) % size;
  MPI_Request request;
  MPI_Irecv(&token, 1, MPI_UNSIGNED, previous, 0, MPI_COMM_WORLD, &request);
  MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return token == (unsigned)previous;
}

static int Sum(int rank, int size) {
  int total = rank;
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return total == size * (size - 1) / 2;
}

int main(int argc, char** argv) {
  int rank;
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int is_right = argc > 1 && strcmp(argv[1], "sum") == 0 ? Sum(rank, size) : Pass(rank, size);
  MPI_Finalize();
  return is_right ? 0 : 1;
}

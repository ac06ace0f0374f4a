// Rank 0 puts an int into the second of rank 1's windows. An argument adds a way to go wrong.

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  const char* fault = argc > 1 ? argv[1] : "";
  int rank;
  int memory[2] = {0, 0};
  int value = 42;
  MPI_Win unused;
  MPI_Win window;
  MPI_Request request;
  MPI_Datatype pair;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Type_vector(2, 1, 3, MPI_INT, &pair);  // [pair]
  MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &unused);
  MPI_Win_create(memory, sizeof memory, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Irecv(memory, 0, MPI_INT, 1 - rank, 5, MPI_COMM_WORLD, &request);  // [request]
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    MPI_Put(&value, 1, MPI_INT, 1, 1, 1, MPI_INT, window);
    if (strcmp(fault, "change") == 0) value = 43;
    MPI_Win_flush(1, window);  // [flush]
    MPI_Win_unlock(1, window);
    if (strcmp(fault, "crash") == 0) abort();
  }
  if (rank == 1) MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (strcmp(fault, "deadlock") != 0) MPI_Send(NULL, 0, MPI_INT, 1 - rank, 5, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_free(&window);
  MPI_Win_free(&unused);
  MPI_Type_free(&pair);
  MPI_Finalize();
  return rank == 1 && memory[1] != 42;
}

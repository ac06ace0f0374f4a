// Each rank forks a child that exits in the ordinary way, and then goes on with the job.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
  int count = 1;
  MPI_Win window;
  MPI_Init(NULL, NULL);
  MPI_Win_create(&count, sizeof count, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  if (fork() == 0) exit(0);
  int status = 1;
  wait(&status);
  MPI_Win_free(&window);
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("%d %d\n", status, count);
  return MPI_Finalize();
}

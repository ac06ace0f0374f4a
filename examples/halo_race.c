// Each rank puts its edge into the halo of the next. Built with -DPLANT_BUG, it reads its own halo
// before the fence: a race that only mpiexec --races is sure to see.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int rank;
  int size;
  double halo = 0;
  MPI_Win window;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Win_create(&halo, sizeof halo, sizeof halo, MPI_INFO_NULL, MPI_COMM_WORLD, &window);

  const double edge = rank;
  MPI_Win_fence(0, window);
  MPI_Put(&edge, 1, MPI_DOUBLE, (rank + 1) % size, 0, 1, MPI_DOUBLE, window);
#ifdef PLANT_BUG
  const double mean = (edge + halo) / 2;  // The planted bug.
  MPI_Win_fence(0, window);
#else
  MPI_Win_fence(0, window);
  const double mean = (edge + halo) / 2;
#endif
  if (rank == 0) printf("the first mean is %g\n", mean);

  MPI_Win_free(&window);
  MPI_Finalize();
}

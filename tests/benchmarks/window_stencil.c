// window_stencil SIDE STEPS: a stencil whose two grids are in a window, into whose halos the
// neighbours put a row and a column. It prints the largest peak of resident memory, in KiB.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

int main(int argc, char** argv) {
  int rank;
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const long side = strtol(argv[1], NULL, 10);
  const long steps = strtol(argv[2], NULL, 10);
  const long row = side + 2;
  const long cells = row * row;
  const int next = (rank + 1) % size;
  const MPI_Aint bytes = 2 * cells * (MPI_Aint)sizeof(double);

  double* grids;
  MPI_Win window;
  MPI_Datatype column;
  MPI_Win_allocate(bytes, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, (void*)&grids, &window);
  MPI_Type_vector((int)side, 1, (int)row, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  for (long i = 0; i < 2 * cells; ++i) grids[i] = 1;

  for (long step = 0; step < steps; ++step) {
    const long at = step % 2 * cells;
    const double* old = grids + at;
    double* now = grids + (cells - at);
    MPI_Win_fence(0, window);
    MPI_Put(old + side * row + 1, (int)side, MPI_DOUBLE, next, at + 1, (int)side, MPI_DOUBLE,
            window);
    MPI_Put(old + row + side, 1, column, next, at + row, 1, column, window);
    MPI_Win_fence(0, window);
    for (long y = 1; y <= side; ++y) {
      for (long i = y * row + 1; i <= y * row + side; ++i)
        now[i] = (old[i] + old[i - 1] + old[i + 1] + old[i - row] + old[i + row]) / 5;
    }
  }
  if (grids[row + 1] != 1) MPI_Abort(MPI_COMM_WORLD, 1);

  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  long peak = usage.ru_maxrss;
  MPI_Allreduce(MPI_IN_PLACE, &peak, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) printf("%ld\n", peak);
  MPI_Type_free(&column);
  MPI_Win_free(&window);
  MPI_Finalize();
}

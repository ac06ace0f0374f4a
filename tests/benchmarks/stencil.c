// stencil SIDE STEPS: heat spreads over a torus, of which each rank has a square of SIDE x SIDE
// cells and exchanges its edge rows in each step. The job fails unless the heat is conserved.

#include <mpi.h>
#include <stdlib.h>

static int side;

// Rows 0 and side + 1 are the halo.
static double* Row(double* grid, int row) { return &grid[(long)row * side]; }

static void ExchangeHalo(double* grid, int above, int below) {
  MPI_Request requests[4];
  MPI_Irecv(Row(grid, 0), side, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(Row(grid, side + 1), side, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(Row(grid, side), side, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(Row(grid, 1), side, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void Spread(double* from, double* to) {
  for (int row = 1; row <= side; ++row) {
    const double* cells = Row(from, row);
    for (int i = 0; i < side; ++i) {
      const double beside = cells[i == 0 ? side - 1 : i - 1] + cells[i + 1 == side ? 0 : i + 1];
      Row(to, row)[i] = 0.25 * (beside + cells[i - side] + cells[i + side]);
    }
  }
}

static double TotalHeat(double* grid) {
  double heat = 0;
  for (const double* cell = Row(grid, 1); cell != Row(grid, side + 1); ++cell) heat += *cell;
  MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return heat;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  side = (int)strtol(argv[1], NULL, 10);
  const long steps = strtol(argv[2], NULL, 10);
  const long cells = (side + 2L) * side;
  double* grids[2] = {calloc(cells, sizeof(double)), calloc(cells, sizeof(double))};
  for (long i = 0; i < cells; ++i) grids[0][i] = (double)(1 + rank + i % 7);
  const double before = TotalHeat(grids[0]);
  for (long step = 0; step < steps; ++step) {
    ExchangeHalo(grids[step % 2], (rank + size - 1) % size, (rank + 1) % size);
    Spread(grids[step % 2], grids[1 - step % 2]);
  }
  const double error = TotalHeat(grids[steps % 2]) / before - 1;
  free(grids[0]);
  free(grids[1]);
  MPI_Finalize();
  return !(error > -1e-9 && error < 1e-9);
}

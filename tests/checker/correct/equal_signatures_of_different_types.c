// One sequence of basic types is described in several ways.

#include "tests/checker/case.h"

static void Run(void) {
  struct {
    int index;
    double value;
    int last;
  } data = {1, 2, 3};
  const int lengths[] = {1, 1};
  const MPI_Aint offsets[] = {0, 8};
  const MPI_Datatype fields[] = {MPI_INT, MPI_DOUBLE_INT};
  MPI_Datatype type;
  MPI_Type_create_struct(2, lengths, offsets, fields, &type);
  MPI_Type_commit(&type);
  MPI_Sendrecv(&rank, 1, MPI_INT32_T, peer, 0, &data, 1, type, peer, 0, WORLD, IGNORE);
  EXPECT(data.index == peer);
  int pair[2] = {rank, rank};
  MPI_Bcast(pair, 1 + rank, rank == 0 ? MPI_2INT : MPI_INT, 0, WORLD);
  MPI_Type_free(&type);
}

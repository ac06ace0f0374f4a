// Describes a struct's fields in another order; the twin receives it packed.
// finding: type-mismatch 0,1 send receive

#include "tests/checker/case.h"

static void Run(void) {
  const int lengths[] = {1, 1};
  const MPI_Aint offsets[] = {0, 4};
  const MPI_Datatype fields[] = {MPI_INT, MPI_FLOAT, MPI_INT};
  MPI_Datatype type;
  MPI_Type_create_struct(2, lengths, offsets, fields + rank, &type);
  MPI_Type_commit(&type);
  Anything data = {{0}};
  if (rank == 0) MPI_Send(&data, 1, type, 1, 0, WORLD);  // [send]
  if (rank == 1)
    MPI_Recv(&data, bug ? 1 : 8, bug ? type : MPI_PACKED, 0, 0, WORLD, IGNORE);  // [receive]
  MPI_Type_free(&type);
}

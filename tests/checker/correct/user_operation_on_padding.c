// A user's operation copies whole structs, padding included.

#include "tests/checker/case.h"

typedef struct {
  char tag;
  double weight;
} Item;

static void Heavier(void* in, void* inout, int* length, MPI_Datatype* type) {
  EXPECT(*type != MPI_DATATYPE_NULL);
  for (int i = 0; i < *length; ++i) {
    if (((Item*)in)[i].weight > ((Item*)inout)[i].weight) ((Item*)inout)[i] = ((Item*)in)[i];
  }
}

static void Run(void) {
  const int lengths[] = {1, 1};
  const MPI_Aint offsets[] = {0, sizeof(double)};
  const MPI_Datatype fields[] = {MPI_CHAR, MPI_DOUBLE};
  MPI_Datatype type;
  MPI_Op op;
  MPI_Type_create_struct(2, lengths, offsets, fields, &type);
  MPI_Type_commit(&type);
  MPI_Op_create(Heavier, 1, &op);
  Item item;
  item.tag = (char)('a' + rank);
  item.weight = -rank;
  MPI_Allreduce(MPI_IN_PLACE, &item, 1, type, op, WORLD);
  EXPECT(item.tag == 'a');
  MPI_Op_free(&op);
  MPI_Type_free(&type);
}

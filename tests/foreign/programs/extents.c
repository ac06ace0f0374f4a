// Prints the bounds of random datatypes, and other answers in which libraries have a choice.

#include <mpi.h>
#include <stdio.h>

static unsigned state = 1;

static int Below(int limit) {
  state = state * 1103515245U + 12345U;
  return (int)((state >> 16) % limit);
}

static MPI_Datatype AnyType(int depth) {
  const MPI_Datatype basics[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE, MPI_DOUBLE_INT};
  if (depth == 0) return basics[Below(5)];
  MPI_Datatype parts[2];
  int lengths[2];
  int places[2];
  MPI_Aint bytes[2];
  for (int i = 0; i < 2; ++i) {
    parts[i] = AnyType(i == 0 ? depth - 1 : Below(depth));
    lengths[i] = 1 + Below(3);
    places[i] = 5 * i + Below(5);
    bytes[i] = 45 * i - 5 + Below(30);
  }
  MPI_Datatype type = MPI_DATATYPE_NULL;
  const int form = Below(7);
  if (form == 0) MPI_Type_contiguous(lengths[0], parts[0], &type);
  if (form == 1) MPI_Type_vector(lengths[0], lengths[1], places[1], parts[0], &type);
  if (form == 2) MPI_Type_create_hvector(lengths[0], lengths[1], bytes[1], parts[0], &type);
  if (form == 3) MPI_Type_indexed(2, lengths, places, parts[0], &type);
  if (form == 4) MPI_Type_create_hindexed(2, lengths, bytes, parts[0], &type);
  if (form == 5) MPI_Type_create_struct(2, lengths, bytes, parts, &type);
  if (form == 6) MPI_Type_create_resized(parts[0], bytes[0], bytes[1], &type);
  return type;
}

int main(void) {
  MPI_Init(NULL, NULL);
  for (int i = 0; i < 3000; ++i) {
    MPI_Aint low = 0;
    MPI_Aint extent = 0;
    MPI_Type_get_extent(AnyType(1 + i / 1000), &low, &extent);
    printf("%ld %ld\n", (long)low, (long)extent);
  }
  MPI_Aint address = 0;
  MPI_Get_address(MPI_IN_PLACE, &address);
  printf("%ld\n", (long)address);
#ifdef MPIX_C_FLOAT16
  int size = 0;
  MPI_Type_size(MPIX_C_FLOAT16, &size);
  printf("%d %d\n", size, MPI_F08_STATUS_IGNORE != MPI_F08_STATUSES_IGNORE);
#endif
  return MPI_Finalize();
}

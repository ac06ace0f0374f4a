// A library that leaks a datatype.
#include <mpi.h>

static volatile int calls;

__attribute__((noinline)) static void MakeType(int leaks) {
  MPI_Datatype type;
  MPI_Type_contiguous(3, MPI_INT, &type);  // [plugin]
  if (!leaks) MPI_Type_free(&type);
}

void RunPlugin(int leaks) {
  MakeType(leaks);
  ++calls;
}

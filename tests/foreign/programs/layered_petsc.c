// Bugs behind PETSc. The first argument names one; with "bug" as the second it is committed.
#include <petscsf.h>
#include <petscvec.h>
#include <string.h>

enum { kCount = 4 };

// Each rank's leaves are the roots of the other, so PETSc passes the arrays themselves to MPI.
static PetscSF Exchange(int rank) {
  PetscSFNode remote[kCount];
  for (int i = 0; i < kCount; ++i) remote[i] = (PetscSFNode){1 - rank, i};
  PetscSF graph;
  PetscSFCreate(PETSC_COMM_WORLD, &graph);
  PetscSFSetGraph(graph, kCount, kCount, NULL, PETSC_COPY_VALUES, remote, PETSC_COPY_VALUES);
  return graph;
}

int main(int argc, char** argv) {
  const char* bug = argc > 2 ? argv[1] : "";
  int rank;
  int roots[kCount] = {1, 2, 3, 4};
  int leaves[kCount] = {0};
  PetscInitialize(NULL, NULL, NULL, NULL);
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);

  PetscSF graph = Exchange(rank);
  MPI_Datatype unit = strcmp(bug, "mismatch") == 0 && rank == 1 ? MPI_FLOAT : MPI_INT;
  PetscSFBcastBegin(graph, unit, roots, leaves, MPI_REPLACE);  // [changed] [early] [mismatch]
  if (strcmp(bug, "changed") == 0) roots[1] = 0;

  if (strcmp(bug, "early") == 0 && leaves[1] == 9) return 1;  // [early]
  PetscSFBcastEnd(graph, unit, roots, leaves, MPI_REPLACE);   // [changed]
  PetscSFDestroy(&graph);

  Vec vector;
  PetscReal norm;
  VecCreateMPI(PETSC_COMM_WORLD, kCount, PETSC_DETERMINE, &vector);
  if (strcmp(bug, "deadlock") == 0 && rank == 1) {
    MPI_Recv(leaves, 1, MPI_INT, 0, 0, PETSC_COMM_WORLD, MPI_STATUS_IGNORE);  // [deadlock]
  }
  VecNorm(vector, NORM_2, &norm);  // [deadlock]
  VecDestroy(&vector);

  PetscSubcomm halves;
  PetscSubcommCreate(PETSC_COMM_WORLD, &halves);
  PetscSubcommSetNumber(halves, 2);
  PetscSubcommSetType(halves, PETSC_SUBCOMM_CONTIGUOUS);  // [leak]
  if (strcmp(bug, "leak") != 0) PetscSubcommDestroy(&halves);
  return PetscFinalize();
}

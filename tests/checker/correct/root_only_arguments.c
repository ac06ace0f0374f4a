// Arguments that matter only at the root are not set elsewhere.

#include "tests/checker/case.h"

static void Run(void) {
  struct {
    int* all;
    int count;
    MPI_Datatype type;
  }* root = malloc(sizeof *root);
  if (rank == 0) {
    root->all = Fresh(size);
    root->count = 1;
    root->type = MPI_INT;
  }
  MPI_Gather(&rank, 1, MPI_INT, root->all, root->count, root->type, 0, WORLD);
  MPI_Reduce(&size, root->all, 1, MPI_INT, MPI_SUM, 0, WORLD);
  if (rank == 0) {
    EXPECT(root->all[0] == 4 && root->all[1] == 1);
    free(root->all);
  }
  free(root);
}

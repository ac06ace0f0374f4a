// Six bytes of each long double are padding.

#include "tests/checker/case.h"

static void Run(void) {
  long double* mine = malloc(sizeof(long double));
  long double sum;
  *mine = rank + 1;
  MPI_Allreduce(mine, &sum, 1, MPI_LONG_DOUBLE, MPI_SUM, WORLD);
  EXPECT(sum == 3);
  free(mine);
}

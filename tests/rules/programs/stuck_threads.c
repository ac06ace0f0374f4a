// On each rank two threads receive first, while a third is idle at OpenMP's barrier. In the twin
// one of them sends first, but only after the other has waited for long.

#include <unistd.h>

#include "tests/checker/case_parts.h"

int omp_get_thread_num(void);  // clang may lack omp.h.

int main(int argc, char** argv) {
  StartAt(MPI_THREAD_MULTIPLE, argc, argv);
#pragma omp parallel num_threads(3)
  if (omp_get_thread_num() == 1) {
    if (bug) MPI_Recv(NULL, 0, MPI_INT, peer, 2, WORLD, IGNORE);  // [ask]
    sleep(1);
    MPI_Sendrecv(NULL, 0, MPI_INT, peer, 1, NULL, 0, MPI_INT, peer, 2, WORLD, IGNORE);
  } else if (omp_get_thread_num() == 2) {
    MPI_Recv(NULL, 0, MPI_INT, peer, 1, WORLD, IGNORE);  // [answer]
    MPI_Send(NULL, 0, MPI_INT, peer, 2, WORLD);
  }
  return MPI_Finalize();
}

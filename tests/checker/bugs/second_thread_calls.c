// A second thread calls MPI, though the program asked only for MPI_THREAD_FUNNELED.
// finding: thread-level 0,1 call
// says: under MPI_THREAD_FUNNELED

#include <pthread.h>

#include "tests/checker/case_parts.h"

static void* Meet(void* unused) {
  int answer = 0;
  MPI_Is_thread_main(&answer);
  MPI_Barrier(WORLD);  // [call]
  return unused;
}

int main(int argc, char** argv) {
  StartAt(argc > 1 ? MPI_THREAD_FUNNELED : MPI_THREAD_SERIALIZED, argc, argv);
  pthread_t thread;
  pthread_create(&thread, NULL, Meet, NULL);
  pthread_join(thread, NULL);
  return MPI_Finalize();
}

// Another thread than the first ends MPI.
// finding: finalize-thread 0,1 finalize
// severity: warning

#include <pthread.h>

#include "tests/checker/case_parts.h"

static void* Finish(void* unused) {
  if (bug) MPI_Finalize();  // [finalize]
  return unused;
}

int main(int argc, char** argv) {
  StartAt(MPI_THREAD_MULTIPLE, argc, argv);
  pthread_t thread;
  pthread_create(&thread, NULL, Finish, NULL);
  pthread_join(thread, NULL);
  return bug ? 0 : MPI_Finalize();
}

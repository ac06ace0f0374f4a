// Two threads are in MPI at once under MPI_THREAD_SERIALIZED. Neither call can end before the other
// has begun.
// ranks: 1
// finding: thread-level 0 send receive

#include <pthread.h>

#include "tests/checker/case_parts.h"

static void* Send(void* unused) {
  MPI_Ssend(NULL, 0, MPI_INT, 0, 0, WORLD);  // [send]
  return unused;
}

int main(int argc, char** argv) {
  StartAt(argc > 1 ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE, argc, argv);
  pthread_t thread;
  pthread_create(&thread, NULL, Send, NULL);
  MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, IGNORE);  // [receive]
  pthread_join(thread, NULL);
  return MPI_Finalize();
}

// Two threads of rank 0 share what they must not. Rank 1 holds both calls up until they overlap.

#include <pthread.h>
#include <unistd.h>

#include "tests/checker/case_parts.h"

static MPI_Comm comms[2];
static MPI_Request requests[2];

static void* Meet(void* comm) {
  MPI_Barrier(*(MPI_Comm*)comm);  // [thread-conflict error]
  return NULL;
}

static void* Await(void* request) {
  MPI_Wait(request, IGNORE);  // [thread-conflict error]
  return NULL;
}

static void ShareCommunicator(void) {
  MPI_Comm* second = &comms[bug ? 0 : 1];
  pthread_t thread;
  if (rank == 0) pthread_create(&thread, NULL, Meet, second);
  if (rank == 1) sleep(1);
  Meet(&comms[0]);
  if (rank == 1) Meet(second);
  if (rank == 0) pthread_join(thread, NULL);
}

static void ShareRequest(void) {
  if (rank == 0) {
    MPI_Irecv(NULL, 0, MPI_INT, 1, 0, WORLD, &requests[0]);
    MPI_Irecv(NULL, 0, MPI_INT, 1, 1, WORLD, &requests[1]);
    pthread_t thread;
    pthread_create(&thread, NULL, Await, &requests[0]);
    for (int i = 0, done = 0; i < 50; ++i) {
      MPI_Test(&requests[bug ? 0 : 1], &done, IGNORE);
      usleep(10000);
    }
    MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
    pthread_join(thread, NULL);
    MPI_Wait(&requests[1], IGNORE);
  } else {
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, IGNORE);
    for (int tag = 0; tag < 2; ++tag) MPI_Send(NULL, 0, MPI_INT, 0, tag, WORLD);
  }
}

int main(int argc, char** argv) {
  StartAt(MPI_THREAD_MULTIPLE, argc, argv);
  for (int i = 0; i < 2; ++i) MPI_Comm_dup(WORLD, &comms[i]);
  ShareCommunicator();
  ShareRequest();
  for (int i = 0; i < 2; ++i) MPI_Comm_free(&comms[i]);
  return MPI_Finalize();
}

// Repeats one pattern as often as its second argument says, and prints rank 0's peak memory in KiB.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank;
static int peer;

static void Messages(int rounds) {
  for (int i = 0, value = 0; i < rounds; ++i) {
    MPI_Sendrecv(&i, 1, MPI_INT, peer, i, &value, 1, MPI_INT, peer, i, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }
}

static void Epochs(int rounds, int fences) {
  int exposed[64] = {0};
  int value = 0;
  MPI_Win window;
  MPI_Win_create(exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  if (fences) MPI_Win_fence(0, window);
  for (int i = 0; i < rounds; ++i) {
    if (!fences) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, window);
    MPI_Accumulate(&i, 1, MPI_INT, peer, i % 64, 1, MPI_INT, MPI_BXOR, window);
    MPI_Get(&value, 1, MPI_INT, peer, (i + 1) % 64, 1, MPI_INT, window);
    if (fences) MPI_Win_fence(0, window);
    if (!fences) MPI_Win_unlock(peer, window);
  }
  MPI_Win_free(&window);
}

// All receives and sends are pending at once, and match in reverse order.
static void Pending(int count) {
  int* values = calloc(2L * count, sizeof(int));
  MPI_Request* requests = malloc(2L * count * sizeof(MPI_Request));
  for (int i = 0; i < count; ++i)
    MPI_Irecv(&values[i], 1, MPI_INT, peer, i, MPI_COMM_WORLD, &requests[i]);
  for (int i = count; i < 2 * count; ++i) {
    MPI_Isend(&values[i], 1, MPI_INT, peer, 2 * count - 1 - i, MPI_COMM_WORLD, &requests[i]);
  }
  MPI_Waitall(2 * count, requests, MPI_STATUSES_IGNORE);
  free(requests);
  free(values);
}

// All messages arrive before their receives, which take them in reverse order.
static void Unexpected(int count) {
  int value = 0;
  for (int i = 0; i < count; ++i) MPI_Send(&i, 1, MPI_INT, peer, i, MPI_COMM_WORLD);
  for (int i = count - 1; i >= 0; --i) {
    const int source = i % 2 == 0 ? MPI_ANY_SOURCE : peer;
    MPI_Recv(&value, 1, MPI_INT, source, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

static void RepeatedBug(int rounds) {
  for (int i = 0, sum = 0; i < rounds; ++i) MPI_Reduce_local(&sum, &sum, 1, MPI_INT, MPI_MAX);
}

// getrusage would count the launcher's memory too.
static void PrintPeakMemory(void) {
  FILE* status = fopen("/proc/self/status", "r");
  char line[256];
  while (status != NULL && fgets(line, sizeof line, status) != NULL) {
    if (strncmp(line, "VmHWM:", 6) == 0) printf("%ld\n", strtol(line + 6, NULL, 10));
  }
  if (status != NULL) fclose(status);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &peer);
  peer = (rank + 1) % peer;
  const int rounds = (int)strtol(argv[2], NULL, 10);
  int* largest_tag = NULL;
  int is_set = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void*)&largest_tag, &is_set);
  if (!is_set || rounds > *largest_tag) return MPI_Abort(MPI_COMM_WORLD, 2);
  if (strcmp(argv[1], "messages") == 0) Messages(rounds);
  if (strcmp(argv[1], "fences") == 0) Epochs(rounds, 1);
  if (strcmp(argv[1], "locks") == 0) Epochs(rounds, 0);
  if (strcmp(argv[1], "pending") == 0) Pending(rounds);
  if (strcmp(argv[1], "unexpected") == 0) Unexpected(rounds);
  if (strcmp(argv[1], "bug") == 0) RepeatedBug(rounds);
  if (rank == 0) PrintPeakMemory();
  MPI_Finalize();
  return 0;
}

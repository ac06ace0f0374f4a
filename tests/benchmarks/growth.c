// Usage: growth DIRECTION SIZE. Prints the least microseconds of one step at that size, and the
// largest peak memory of a rank in MiB. growth.py says what each direction is.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define WORLD MPI_COMM_WORLD

static int rank;
static int ranks;
static double started;
static double least = 1e9;

static void Begin(void) { started = MPI_Wtime(); }

static void End(double steps) {
  const double each = (MPI_Wtime() - started) / steps;
  if (each < least) least = each;
}

static void Ring(int steps_each) {
  enum { kRounds = 100 };
  for (int trial = 0, ball = 0; trial < 5; ++trial) {
    MPI_Barrier(WORLD);
    Begin();
    for (int round = 0; round < kRounds; ++round)
      MPI_Sendrecv_replace(&ball, 1, MPI_INT, (rank + 1) % ranks, 0, (rank + ranks - 1) % ranks, 0,
                           WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    End((double)kRounds * steps_each);
  }
}

static void Requests(int count) {
  int* values = calloc(count, sizeof(int));
  MPI_Request* requests = malloc(count * sizeof(MPI_Request));
  Begin();
  for (int i = 0; i < count; ++i) {
    if (rank == 0) MPI_Irecv(&values[i], 1, MPI_INT, 1, i % 1000, WORLD, &requests[i]);
    if (rank == 1) MPI_Isend(&values[i], 1, MPI_INT, 0, i % 1000, WORLD, &requests[i]);
  }
  MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
  End(count);
  free(requests);
  free(values);
}

static void Windows(int count) {
  char* memory = calloc(count, 1024);
  MPI_Win* windows = malloc(count * sizeof(MPI_Win));
  for (long i = 0; i < count; ++i)
    MPI_Win_create(&memory[i * 1024], 1024, 1, MPI_INFO_NULL, WORLD, &windows[i]);
  Ring(1);
  for (int i = 0; i < count; ++i) MPI_Win_free(&windows[i]);
  free(windows);
  free(memory);
}

static void Regions(int count) {
  char* memory = calloc(count, 16);
  MPI_Win window;
  MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
  Begin();
  for (long i = count; i-- > 0;) MPI_Win_attach(window, &memory[i * 16], 8);
  for (long i = 0; i < count; ++i) MPI_Win_detach(window, &memory[i * 16]);
  End(count);
  MPI_Win_free(&window);
  free(memory);
}

static void Puts(int count) {
  double* memory = calloc(2L * count, sizeof(double));
  MPI_Win window;
  MPI_Win_create(memory, count * (MPI_Aint)sizeof(double), sizeof(double), MPI_INFO_NULL, WORLD,
                 &window);
  MPI_Win_fence(0, window);
  Begin();
  for (int i = 0; rank == 0 && i < count; ++i)
    MPI_Put(&memory[count + i], 1, MPI_DOUBLE, 1, i, 1, MPI_DOUBLE, window);
  MPI_Win_fence(0, window);
  End(count);
  MPI_Win_free(&window);
  free(memory);
}

static void Sends(int count) {
  enum { kBytes = 20 << 20 };
  char* buffer = calloc(kBytes, 1);
  MPI_Request* requests = malloc(count * sizeof(MPI_Request));
  Begin();
  for (int i = 0; i < count; ++i) {
    if (rank == 0) MPI_Isend(buffer, kBytes, MPI_CHAR, 1, 0, WORLD, &requests[i]);
    if (rank == 1) MPI_Recv(buffer, kBytes, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
  }
  if (rank == 0) MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
  End(count);
  free(requests);
  free(buffer);
}

static void Receive(int kibibytes, int takes_all) {
  const int bytes = kibibytes << 10;
  char* array = calloc(bytes, 1);
  for (int trial = 0; trial < 8; ++trial) {
    char* place = takes_all ? array : &array[bytes / 2 + trial * (bytes / 16)];
    MPI_Request request;
    *place = 0;
    Begin();
    MPI_Irecv(place, takes_all ? bytes : 8, MPI_CHAR, 0, 0, MPI_COMM_SELF, &request);
    MPI_Send("8 bytes", 8, MPI_CHAR, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    End(1);
  }
  free(array);
}

static void Shared(int kibibytes) {
  int* own = NULL;
  MPI_Win window;
  MPI_Win_allocate_shared((MPI_Aint)kibibytes * 1024 / ranks, 1, MPI_INFO_NULL, WORLD, &own,
                          &window);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
  for (int trial = 0; trial < 8; ++trial) {
    *own = trial;
    Begin();
    MPI_Win_sync(window);
    End(1);
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const char* direction = argv[1];
  const int size = (int)strtol(argv[2], NULL, 10);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  if (strcmp(direction, "ranks") == 0) Ring(ranks);
  if (strcmp(direction, "requests") == 0) Requests(size);
  if (strcmp(direction, "windows") == 0) Windows(size);
  if (strcmp(direction, "regions") == 0) Regions(size);
  if (strcmp(direction, "puts") == 0) Puts(size);
  if (strcmp(direction, "sends") == 0) Sends(size);
  if (strcmp(direction, "room") == 0) Receive(size, 1);
  if (strcmp(direction, "array") == 0) Receive(size, 0);
  if (strcmp(direction, "shared") == 0) Shared(size);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  MPI_Allreduce(MPI_IN_PLACE, &usage.ru_maxrss, 1, MPI_LONG, MPI_MAX, WORLD);
  if (rank == 0) printf("%.*f %ld\n", least < 1e-5 ? 2 : 0, least * 1e6, usage.ru_maxrss >> 10);
  return MPI_Finalize();
}

// Times the operations that its arguments name, and prints "NAME MICROSECONDS BEFORE AFTER" for
// each, where the last two are the distances of the cores. A name is [WINDOW/]OPERATION:BYTES.
// Every batch of steps moves new data, and an operation gets no time unless all of that has
// arrived. A first argument --threads asks for MPI_THREAD_MULTIPLE, and --once for one short batch.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core_distance.h"
#include "operation.h"

enum { kBatches = 9 };

int rank;
int size;
int peer;
int count;
double* out;
double* in;
double* fetched;
long steps_done;
MPI_Win window;
MPI_Aint peer_base;
int unit;

static long length;  // Of each buffer.
static int batch;
static int is_wrong;
static int runs_once;

void Require(int holds) { is_wrong |= !holds; }

double Value(int sender, long index) { return (double)(index * 64 + sender + batch * 7L); }

void RequireValues(const double* data, int sender, long first, long values, long stride) {
  for (long i = 0; i < values * stride; i += stride) Require(data[i] == Value(sender, first + i));
}

MPI_Datatype EveryOther(void) {
  MPI_Datatype type;
  MPI_Type_vector(count, 1, 2, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  return type;
}

static void InOwnEpoch(void (*action)(void)) {
  if (window != MPI_WIN_NULL) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
  if (action != NULL) action();
  if (window != MPI_WIN_NULL) MPI_Win_unlock(rank, window);
}

// A window's second half has data to fetch.
static void Fill(void) {
  for (long i = 0; i < length; ++i) {
    out[i] = Value(rank, i);
    fetched[i] = 0;
    in[i] = window != MPI_WIN_NULL && i >= length / 2 ? Value(rank, i - length / 2) : 0;
  }
}

// The slowest rank's seconds.
static double RunBatch(const Operation* operation, long steps) {
  ++batch;
  steps_done = steps;
  InOwnEpoch(Fill);
  if (operation->prepare != NULL) operation->prepare();
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  operation->run(steps);
  double seconds = MPI_Wtime() - start;
  MPI_Barrier(MPI_COMM_WORLD);
  InOwnEpoch(operation->check);
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

static int Ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static double MedianSecondsPerStep(const Operation* operation) {
  const double shortest_batch = 0.002;
  const double longest_total = 0.1;
  long steps = 8;
  RunBatch(operation, 2);  // Touches the pages, and connects the ranks.
  if (runs_once) return RunBatch(operation, 3) / 3;
  while (RunBatch(operation, steps) < shortest_batch) steps *= 2;
  double times[kBatches];
  int batches = 0;
  double total = 0;
  while (batches < kBatches && total < longest_total) {
    times[batches] = RunBatch(operation, steps);
    total += times[batches++];
  }
  qsort(times, batches, sizeof(double), Ascending);
  return times[batches / 2] / (double)steps;
}

static int StartsWith(const char* text, const char* start) {
  return strncmp(text, start, strlen(start)) == 0;
}

// At the start of a page, as OSU's are: where in one they lie changes a copy's speed.
static double* NewBuffer(void) {
  const size_t page = 4096;
  return aligned_alloc(page, (length * sizeof(double) + page - 1) / page * page);
}

// Sets `in`, and returns what is to be freed.
static void* OpenWindow(const char* name) {
  const MPI_Aint bytes = length * (MPI_Aint)sizeof(double);
  window = MPI_WIN_NULL;
  peer_base = 0;
  unit = 1;
  if (StartsWith(name, "allocate/")) {
    MPI_Win_allocate(bytes, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &in, &window);
    return NULL;
  }
  in = NewBuffer();
  if (StartsWith(name, "create/"))
    MPI_Win_create(in, bytes, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  if (StartsWith(name, "dynamic/")) {
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_attach(window, in, bytes);
    MPI_Get_address(in, &peer_base);
    MPI_Sendrecv_replace(&peer_base, 1, MPI_AINT, (rank + size - 1) % size, 0, peer, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    unit = sizeof(double);
  }
  return in;
}

static void Measure(const char* name, const Operation* operation) {
  const int least_room = size > kSides ? size : kSides;
  length = (long)count * (operation->room > least_room ? operation->room : least_room);
  is_wrong = 0;
  out = NewBuffer();
  fetched = NewBuffer();
  void* const memory = OpenWindow(name);
  const double distance_before = CoreDistance(rank);
  const double seconds = MedianSecondsPerStep(operation);
  const double distance_after = CoreDistance(rank);
  MPI_Allreduce(MPI_IN_PLACE, &is_wrong, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
  if (rank == 0 && is_wrong) fprintf(stderr, "%s gave wrong data\n", name);
  if (rank == 0 && !is_wrong)
    printf("%s %.4f %.4f %.4f\n", name, seconds * 1e6, distance_before, distance_after);
  fflush(stdout);
  if (window != MPI_WIN_NULL) MPI_Win_free(&window);
  free(memory);
  free(fetched);
  free(out);
}

// Sets `count`.
static const Operation* Find(const char* name) {
  const Operation* const tables[] = {kMessages, kCollectives, kWindows, kObjects, NULL};
  if (strchr(name, '/') != NULL) name = strchr(name, '/') + 1;
  for (const Operation* const* table = tables; *table != NULL; ++table) {
    for (const Operation* one = *table; one->name != NULL; ++one) {
      if (!StartsWith(name, one->name) || name[strlen(one->name)] != ':') continue;
      count = (int)(strtol(name + strlen(one->name) + 1, NULL, 10) / (long)sizeof(double));
      return count > 0 ? one : NULL;
    }
  }
  return NULL;
}

int main(int argc, char** argv) {
  int first = 1;
  int level = MPI_THREAD_SINGLE;
  for (; first < argc && StartsWith(argv[first], "--"); ++first) {
    if (strcmp(argv[first], "--threads") == 0) level = MPI_THREAD_MULTIPLE;
    if (strcmp(argv[first], "--once") == 0) runs_once = 1;
  }
  MPI_Init_thread(&argc, &argv, level, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  peer = (rank + 1) % size;
  PrepareCoreDistance(rank, size);
  for (int i = first; i < argc; ++i) {
    const Operation* operation = Find(argv[i]);
    if (operation == NULL) {
      fprintf(stderr, "there is no operation '%s'\n", argv[i]);
      return MPI_Abort(MPI_COMM_WORLD, 2);
    }
    Measure(argv[i], operation);
  }
  return MPI_Finalize();
}

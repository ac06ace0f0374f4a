// Correct programs that are hard on a checker. Each verifies its data.
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "tests/scenarios.h"

static void ExchangeOnStack(int count) {
  int out[count];
  int in[count];
  MPI_Request request;
  for (int i = 0; i < count; ++i) out[i] = i;
  MPI_Irecv(in, count, MPI_INT, peer, 0, WORLD, &request);
  MPI_Send(out, count, MPI_INT, peer, 0, WORLD);
  MPI_Wait(&request, IGNORE);
  EXPECT(memcmp(in, out, sizeof in) == 0);
}

static void* InThread(void* nothing) {
  ExchangeOnStack(3 << 19);
  return nothing;
}

static void LargeFrames(void) {
  pthread_t thread;
  pthread_attr_t attributes;
  ExchangeOnStack(3 << 18);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 16 << 20);
  pthread_create(&thread, &attributes, InThread, NULL);
  pthread_join(thread, NULL);
}

static void HugeFrame(void) { ExchangeOnStack(5 << 20); }

enum { kCoroutineStack = 256 << 10 };
static ucontext_t contexts[3];
static MPI_Request requests[4];

// The second completes both receives while the first is suspended, and hands over directly.
static void Coroutine(int id) {
  int value = -1;
  MPI_Irecv(&value, 1, MPI_INT, peer, id, WORLD, &requests[id]);
  if (id == 1) MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  swapcontext(&contexts[id], &contexts[1 - id]);
  EXPECT(value == size);
  ++uses;
}

static void RunCoroutines(char* stacks) {
  uses = 0;
  for (int id = 0; id < 2; ++id) {
    MPI_Isend(&size, 1, MPI_INT, peer, id, WORLD, &requests[2 + id]);
    getcontext(&contexts[id]);
    contexts[id].uc_stack =
        (stack_t){.ss_sp = stacks + id * kCoroutineStack, .ss_size = kCoroutineStack};
    contexts[id].uc_link = &contexts[id + 1];
    makecontext(&contexts[id], (void (*)(void))Coroutine, 1, id);
  }
  swapcontext(&contexts[2], &contexts[0]);
  EXPECT(uses == 2);
}

static void CoroutinesInFrame(void) {
  char stacks[2 * kCoroutineStack];
  RunCoroutines(stacks);
}

static void CoroutinesOnHeap(void) {
  char* stacks = malloc(2 * kCoroutineStack);
  RunCoroutines(stacks);
  free(stacks);
}

static void Protections(void) {
  const int page = (int)sysconf(_SC_PAGESIZE);
  MPI_Request request;
  char* arena = mmap(NULL, 4 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int* first = (int*)arena;
  mprotect(arena, page, PROT_READ | PROT_WRITE);
  MPI_Irecv(first, 1, MPI_INT, peer, 0, WORLD, &request);
  mprotect(arena, 3 * page, PROT_READ | PROT_WRITE);
  MPI_Send(&size, 1, MPI_INT, peer, 0, WORLD);
  MPI_Wait(&request, IGNORE);
  EXPECT(*first == size);

  MPI_Win window = Expose(first, page);
  mprotect(arena + page, page, PROT_NONE);
  MPI_Win_fence(0, window);
  MPI_Put(&size, 1, MPI_INT, peer, page / 2, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  EXPECT(first[page / 2] == size);
}

static int Fetch(MPI_Win window) {
  int value;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Get(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
  MPI_Win_unlock(0, window);
  return value;
}

static void Store(MPI_Win window) {
  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
  MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, window);  // [store]
  MPI_Win_unlock(0, window);
}

// Rank 0's int, which is 0.
static MPI_Win Shared(void* cell) {
  MPI_Aint bytes;
  int unit;
  MPI_Win window;
  MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, cell, &window);
  **(int**)cell = 0;
  MPI_Win_shared_query(window, 0, &bytes, &unit, cell);
  MPI_Win_fence(0, window);
  return window;
}

static void OverlappingWindows(void) {
  int cell = 0;
  MPI_Win writes = Expose(&cell, 1);
  MPI_Win reads = Expose(&cell, 1);
  if (rank == 1) Store(writes);
  if (rank == 1) EXPECT(Fetch(reads) == 1);
  MPI_Win_free(&reads);
  MPI_Win_free(&writes);

  int* first;
  MPI_Win shared = Shared((void*)&first);
  reads = Expose(first, rank == 0);
  if (rank == 1) usleep(100000);
  if (rank == 1) *first = 7;
  MPI_Win_fence(0, shared);
  if (rank == 1) EXPECT(Fetch(reads) == 7);
  MPI_Win_free(&reads);
  MPI_Win_free(&shared);
}

static void Silent(void) {
  LargeFrames();
  CoroutinesOnHeap();
  Protections();
  OverlappingWindows();
}

static void ManyCommunicators(void) {
  enum { kCount = 70000 };
  static MPI_Comm comms[kCount];
  for (int i = 0; i < kCount; ++i) {
    MPI_Comm_dup(WORLD, &comms[i]);
    for (int round = 0; round < 18; ++round) MPI_Barrier(comms[i]);
  }
  int* cell;
  MPI_Win window = Shared((void*)&cell);
  MPI_Win_free(&window);
  for (int i = 0; i < kCount; ++i) MPI_Comm_free(&comms[i]);
}

static void OrderedByAtomic(void) {
  int cell = 0;
  atomic_int* turn;
  MPI_Win shared = Shared((void*)&turn);
  MPI_Win window = Expose(&cell, 1);
  while (rank != 0 && atomic_load(turn) != rank - 1) usleep(1000);
  if (rank != 0) Store(window);
  if (rank != 0) atomic_store(turn, rank);
  MPI_Win_free(&window);
  MPI_Win_free(&shared);
  EXPECT(rank != 0 || cell == 2);
}

static void OrderedByFile(void) {
  int cell = 0;
  MPI_Win window = Expose(&cell, 1);
  while (rank == 2 && unlink("done") != 0) usleep(1000);
  if (rank != 0) Store(window);
  if (rank == 1) fclose(fopen("done", "w"));
  MPI_Win_free(&window);
  EXPECT(rank != 0 || cell == 2);
}

// With the bug, it reads an element instead.
static void VectorOverGaps(void) {
  typedef int Vector __attribute__((vector_size(16), aligned(4)));
  _Alignas(16) int values[9] = {0};
  const int out[4] = {0};
  MPI_Request request;
  MPI_Datatype type = EverySecond(4);
  MPI_Irecv(values + 1, 1, type, peer, 0, WORLD, &request);
  if (bug) USE(values[3]);  // [element]
  if (!bug) {
    volatile Vector lanes = *(Vector*)(values + 1);  // [vector]
    EXPECT(lanes[1] == 0);
  }
  MPI_Send(out, 4, MPI_INT, peer, 0, WORLD);
  MPI_Wait(&request, IGNORE);
  MPI_Type_free(&type);
}

typedef struct {
  char kind;
  double value;
} Padded;

// With the bug, nothing of it is set.
static void PaddingToFile(void) {
  Padded* record = malloc(sizeof *record);
  MPI_File file;
  if (!bug) record->value = record->kind = 1;
  MPI_File_open(MPI_COMM_SELF, "record", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_write(file, record, sizeof *record, MPI_BYTE, IGNORE);  // [write]
  MPI_File_close(&file);
  free(record);
}

static void PaddingToPeer(void) {
  Padded* record = malloc(2 * sizeof *record);
  record->value = record->kind = 1;
  MPI_Sendrecv(record, sizeof *record, MPI_BYTE, peer, 0, record + 1, sizeof *record, MPI_BYTE,
               MPI_ANY_SOURCE, 0, WORLD, IGNORE);
  MPI_Bcast(record, sizeof *record, MPI_BYTE, 1, WORLD);
  EXPECT(record[0].value == 1 && record[1].value == 1);
  free(record);
}

static void Plugin(void) {
  void* plugin = dlopen("libplugin.so", RTLD_NOW);
  EXPECT(plugin != NULL);
  EXPECT(((int (*)(void))dlsym(plugin, "Answer"))() == 42);  // [plugin]
  dlclose(plugin);
}

static const Scenario kScenarios[] = {{"silent", Silent},
                                      {"huge-frame", HugeFrame},
                                      {"coroutines", CoroutinesInFrame},
                                      {"communicators", ManyCommunicators},
                                      {"atomic", OrderedByAtomic},
                                      {"file", OrderedByFile},
                                      {"vector", VectorOverGaps},
                                      {"padding", PaddingToFile},
                                      {"border", PaddingToPeer},
                                      {"plugin", Plugin},
                                      {NULL, NULL}};

int main(int argc, char** argv) { return RunScenario(kScenarios, argc, argv); }

// Bugs behind wrappers, callbacks, recursions and plugins.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

#include "tests/scenarios.h"

#define APART __attribute__((noinline))

static int values[2];
static MPI_Request requests[2];
static MPI_Win window;

APART static void Post(int i) {
  MPI_Isend(&values[i], 1, MPI_INT, peer, i, WORLD, &requests[i]);
  ++uses;
}

APART static void Finish(void) {
  int sink;
  for (int i = 0; i < 2; ++i) MPI_Recv(&sink, 1, MPI_INT, MPI_ANY_SOURCE, i, WORLD, IGNORE);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  ++uses;
}

static void Changed(void) {
  Post(0);  // [post_a]
  Post(1);  // [post_b]
  values[0] = values[1] = bug;
  Finish();
}

APART static void Give(const void* value, int count, MPI_Datatype type, int tag) {
  MPI_Send(value, count, type, peer, tag, WORLD);
  ++uses;
}

APART static void Take(void* value, int count, MPI_Datatype type) {
  MPI_Recv(value, count, type, peer, MPI_ANY_TAG, WORLD, IGNORE);
  ++uses;
}

static void Mismatch(void) {
  float real = 0;
  if (rank == 0) Give(values, 1, MPI_INT, 0);  // [give_well]
  if (rank == 1) Take(values, 1, MPI_INT);
  if (rank == 0) Give(bug ? (void*)values : &real, 1, bug ? MPI_INT : MPI_FLOAT, 0);  // [give]
  if (rank == 1) Take(&real, 1, MPI_FLOAT);                                           // [take]
}

static void Deadlock(void) {
  if (!bug && rank == 1) Give(values, 1, MPI_INT, 0);
  if (rank == 0) Take(values, 1, MPI_INT);  // [manager]
  if (rank == 0) Give(values, 1, MPI_INT, 0);
  if (rank == 1) Take(values, 1, MPI_INT);  // [worker]
}

APART static void SetSlot(int slot) {
  MPI_Put(&rank, 1, MPI_INT, 0, slot, 1, MPI_INT, window);
  ++uses;
}

static void Race(void) {
  int slots[4] = {0};
  window = Expose(slots, 4);
  MPI_Win_fence(0, window);
  SetSlot(rank);
  if (rank == 0) SetSlot(2);        // [slot_a]
  if (rank == 1) SetSlot(3 - bug);  // [slot_b]
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

// Posted first, so that nothing depends on buffering.
static void ExpectTwo(int* room, int each) {
  for (int i = 0; i < 2; ++i)
    MPI_Irecv(&room[(long)i * each], each, MPI_INT, peer, MPI_ANY_TAG, WORLD, &requests[i]);
}

static void SmallBuffers(void) {
  int* first = Filled(4, 0);   // [block_a]
  int* second = Filled(4, 0);  // [block_b]
  int room[10];
  ExpectTwo(room, 5);
  Give(first, 4 + bug, MPI_INT, 0);   // [small_a]
  Give(second, 4 + bug, MPI_INT, 0);  // [small_b]
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  free(first);
  free(second);
}

static void UnsetTags(void) {
  int* tags = Fresh(2);
  int room[2];
  ExpectTwo(room, 1);
  tags[0] = bug ? tags[0] & 1 : 0;
  tags[1] = bug ? tags[1] & 1 : 0;
  Give(values, 1, MPI_INT, tags[0]);  // [tag_a]
  Give(values, 1, MPI_INT, tags[1]);  // [tag_b]
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  free(tags);
}

// Valgrind would name the first for either.
static void Neighbours(void) {
  MPI_Irecv(&values[0], 1, MPI_INT, peer, 0, WORLD, &requests[0]);  // [innocent]
  MPI_Irecv(&values[1], 1, MPI_INT, peer, 1, WORLD, &requests[1]);  // [second]
  if (bug) USE(values[1]);                                          // [early]
  for (int tag = 0; tag < 2; ++tag) Give(&rank, 1, MPI_INT, tag);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void UnsetValue(void) {
  int* unset = bug ? Fresh(1) : Filled(1, 0);
  ExpectTwo(values, 1);
  Give(unset, 1, MPI_INT, 0);  // [unused_source]
  Give(unset, 1, MPI_INT, 0);  // [source]
  MPI_Wait(&requests[0], IGNORE);
  MPI_Wait(&requests[1], IGNORE);  // [arrival]
  USE(values[1]);                  // [branch]
  free(unset);
}

APART static void Leak(void) {
  MPI_Datatype type = EverySecond(2);
  if (!bug) MPI_Type_free(&type);
  ++uses;
}

static void Leaks(void) {
  Leak();  // [leak_a]
  Leak();  // [leak_b]
}

APART static void Tree(int depth) {
  Leak();
  if (depth > 0) Tree(depth - 1);
  if (depth > 0) Tree(depth - 1);
  ++uses;
}

static void Odd(int depth);

APART static void Even(int depth) {
  if (depth % 1000 == 0) Leak();
  if (depth > 0) Odd(depth - 1);
  ++uses;
}

APART static void Odd(int depth) {
  Even(depth - 1);
  ++uses;
}

static void Recursions(void) {
  Tree(9);     // [tree]
  Even(4000);  // [mutual]
  ++uses;
}

APART static void Dispatch(void (*task)(void)) {
  task();
  ++uses;
}

static void Nested(void) {
  Dispatch(Leak);  // [inner_a]
  Dispatch(Leak);  // [inner_b]
  ++uses;
}

static void Callbacks(void) { Dispatch(Nested); }

APART static void Variable(int length) {
  volatile char room[length];
  __attribute__((aligned(256))) volatile char aligned = 0;
  room[0] = aligned;
  Leak();
  uses += room[0];
}

static void OnSignal(int signal) {
  (void)signal;
  Leak();
}

static void* InThread(void* nothing) {
  Leak();  // [thread]
  return nothing;
}

static void OddFrames(void) {
  pthread_t thread;
  for (int length = 1; length < 999; length += 16) {
    Variable(length);  // [variable_a]
    Variable(length);  // [variable_b]
  }
  const struct sigaction action = {.sa_handler = OnSignal};
  sigaction(SIGUSR1, &action, NULL);
  raise(SIGUSR1);  // [raise]
  pthread_create(&thread, NULL, InThread, NULL);
  pthread_join(thread, NULL);
}

// Each is unloaded before the next takes its addresses, and named from a folder that is then left.
static void Plugins(void) {
  for (char** path = arguments; *path != NULL; ++path) {
    char home[4096];
    void* plugin = dlopen(*path, RTLD_NOW);
    EXPECT(plugin != NULL && getcwd(home, sizeof home) != NULL && chdir("/") == 0);
    ((void (*)(int))dlsym(plugin, "RunPlugin"))(bug);  // [host]
    EXPECT(dlclose(plugin) == 0 && chdir(home) == 0);
  }
}

static const Scenario kScenarios[] = {{"changed", Changed},       {"mismatch", Mismatch},
                                      {"deadlock", Deadlock},     {"race", Race},
                                      {"small", SmallBuffers},    {"tags", UnsetTags},
                                      {"neighbours", Neighbours}, {"unset", UnsetValue},
                                      {"leaks", Leaks},           {"recursions", Recursions},
                                      {"callbacks", Callbacks},   {"frames", OddFrames},
                                      {"plugins", Plugins},       {NULL, NULL}};

int main(int argc, char** argv) { return RunScenario(kScenarios, argc, argv); }

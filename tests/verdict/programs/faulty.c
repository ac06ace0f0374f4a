// Bugs that must not pass as clean.
#include "tests/scenarios.h"

static void EarlyRead(void) {
  int value = 0;
  MPI_Request request;
  MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
  if (bug) USE(value);  // [early]
  MPI_Send(&rank, 1, MPI_INT, peer, 0, WORLD);
  MPI_Wait(&request, IGNORE);
}

static void AfterFinalize(void) {
  MPI_Finalize();
  if (bug) MPI_Barrier(WORLD);  // [late]
  exit(0);
}

static void Crash(void) {
  int* volatile target = bug && rank == 1 ? NULL : &peer;
  *target = 0;  // [crash]
}

static void Vanish(void) {
  if (bug) _exit(0);
}

// Ranks 0 and 1 deadlock, 4 waits for them, and 2 and 3 keep beginning new waits.
static void BusyDeadlock(void) {
  int ball = 0;
  if (rank == 4) MPI_Recv(&ball, 1, MPI_INT, 0, 0, WORLD, IGNORE);  // [bystander]
  if (rank < 2) usleep(300000 + rank * 100000);
  if (rank < 2) MPI_Recv(&ball, 1, MPI_INT, 1 - rank, 0, WORLD, IGNORE);  // [stuck]
  if (rank == 2) MPI_Send(&ball, 1, MPI_INT, 3, 0, WORLD);
  while (1) {
    MPI_Recv(&ball, 1, MPI_INT, rank ^ 1, 0, WORLD, IGNORE);
    usleep(30000);
    MPI_Send(&ball, 1, MPI_INT, rank ^ 1, 0, WORLD);
  }
}

static void ManyPuts(void) {
  enum { kOthers = 140000 };
  int* cells = Filled(2 * kOthers + 1, 0);
  MPI_Win window = Expose(cells, 2 * kOthers + 1);
  MPI_Win_fence(0, window);
  MPI_Put(&rank, 1, MPI_INT, peer, 0, 1, MPI_INT, window);  // [first_put]
  for (int i = 1; i <= kOthers; ++i) MPI_Put(&rank, 1, MPI_INT, peer, 2 * i, 1, MPI_INT, window);
  MPI_Put(&size, 1, MPI_INT, peer, 1 - bug, 1, MPI_INT, window);  // [last_put]
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  free(cells);
}

static MPI_Win Shared(void) {
  int* cell;
  MPI_Win window;
  MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, (void*)&cell, &window);
  return window;
}

static void PutInTurn(MPI_Win window) {
  MPI_Win_lock_all(0, window);
  for (int turn = 0; turn < 2; ++turn) {
    if (rank == turn) usleep(300000 * turn);
    if (rank == turn) MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, window);  // [in_turn]
    MPI_Win_flush(0, window);
    if (!bug) MPI_Barrier(WORLD);
  }
  MPI_Barrier(WORLD);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

static void RaceAfterSharedSync(void) {
  int cell = 0;
  MPI_Win shared = Shared();
  MPI_Win_lock_all(0, shared);
  MPI_Win_sync(shared);
  PutInTurn(Expose(&cell, 1));
  MPI_Win_unlock_all(shared);
  MPI_Win_free(&shared);
}

static void RaceInSharedWindow(void) {
  MPI_Win window = Shared();
  MPI_Win_fence(0, window);
  MPI_Put(&rank, 1, MPI_INT, bug ? 0 : peer, 0, 1, MPI_INT, window);  // [shared_put]
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

static void RaceAcrossWindows(void) {
  int cell = 0;
  MPI_Win windows[2] = {Expose(&cell, 1), Expose(&cell, 1)};
  for (int i = 0; i < 2; ++i) MPI_Win_fence(0, windows[i]);
  if (rank == 0) MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, windows[0]);  // [one_window]
  if (!bug) MPI_Win_fence(0, windows[0]);
  if (rank == 0) MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, windows[1]);  // [other_window]
  for (int i = 2; i-- > 0;) MPI_Win_fence(0, windows[i]);
  for (int i = 0; i < 2; ++i) MPI_Win_free(&windows[i]);
}

// Its argument is the number of ints. With the bug, the window is accessed.
static void WindowOfSize(void) {
  const int count = (int)strtol(arguments[0], NULL, 10);
  int* cells = Filled(count, 0);
  MPI_Win window = Expose(cells, count);
  MPI_Win_fence(0, window);
  for (int i = 0; i < 40; ++i) MPI_Barrier(WORLD);
  cells[0] = -1;
  if (bug) MPI_Put(&rank, 1, MPI_INT, peer, 1, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  free(cells);
}

static void OddName(void) {
  MPI_Comm comm;
  MPI_Comm_dup(WORLD, &comm);
  MPI_Comm_set_name(comm, "\033[1msolver\r\n\302\233");
  if (bug) MPI_Send(&rank, 1, MPI_INT, 70, 0, comm);
  if (rank == 0) MPI_Recv(&peer, 1, MPI_INT, 1, 0, comm, IGNORE);
  pause();
}

// Makes two errors, says so, and then is busy outside MPI and in it for a minute.
static void LongJob(void) {
  int value = 0;
  if (bug) MPI_Allreduce(&value, &value, 1, MPI_INT, MPI_SUM, WORLD);  // [alias]
  if (bug) MPI_Reduce_local(&value, &value, 1, MPI_INT, MPI_SUM);
  if (rank == 0) puts("started");
  if (rank == 0) sleep(60);  // [sleep]
  if (rank == 0) puts("woken");
  MPI_Barrier(WORLD);  // [barrier]
}

static const Scenario kScenarios[] = {{"early-read", EarlyRead},
                                      {"after-finalize", AfterFinalize},
                                      {"crash", Crash},
                                      {"vanish", Vanish},
                                      {"busy-deadlock", BusyDeadlock},
                                      {"many-puts", ManyPuts},
                                      {"shared-sync", RaceAfterSharedSync},
                                      {"shared-window", RaceInSharedWindow},
                                      {"two-windows", RaceAcrossWindows},
                                      {"window", WindowOfSize},
                                      {"odd-name", OddName},
                                      {"long", LongJob},
                                      {NULL, NULL}};

int main(int argc, char** argv) {
  if (strcmp(argv[1], "before-init") == 0) MPI_Comm_rank(WORLD, &rank);  // [too_soon]
  return RunScenario(kScenarios, argc, argv);                            // [main]
}

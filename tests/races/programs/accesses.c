// A rank's own loads and stores against its operations and its peer's. With "bug", each function
// races; without, it comes as close as it may.

#include <sched.h>
#include <stdatomic.h>

#include "tests/checker/case.h"

static void Exchange(MPI_Request* request) {
  MPI_Barrier(WORLD);
  MPI_Wait(request, IGNORE);
}

static void PendingSends(void) {
  char out[64] = "text";
  char in[64];
  MPI_Request request;
  MPI_Isend(out, 32, MPI_CHAR, peer, 0, WORLD, &request);  // [send]
  MPI_Recv(in, 32, MPI_CHAR, peer, 0, WORLD, IGNORE);
  const int start = bug ? 31 : 32;
  out[start] = 0;               // [equal]
  memset(out + start, 'x', 8);  // [memset]
  memcpy(out + start, in, 32);  // [memcpy]
  USE(out[0] * 3);
  Exchange(&request);
}

static void PendingReceives(void) {
  char text[64] = "hello";
  int cells[8] = {0};
  MPI_Request requests[2];
  MPI_Datatype type = EverySecond(4);
  MPI_Irecv(text + (bug ? 5 : 6), 8, MPI_CHAR, peer, 0, WORLD, &requests[0]);  // [text]
  MPI_Irecv(cells, 1, type, peer, 1, WORLD, &requests[1]);                     // [cells]
  USE(strlen(text));                                                           // [strlen]
  cells[bug ? 6 : 5] = 1;                                                      // [element]
  const int zeros[4] = {0};
  MPI_Send(zeros, 8, MPI_CHAR, peer, 0, WORLD);
  MPI_Send(zeros, 4, MPI_INT, peer, 1, WORLD);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Type_free(&type);
}

// The data arrives after the first access, and before the second.
static void Fences(MPI_Win window, int* cells, MPI_Aint at) {
  int copy;
  const int beside = bug ? 0 : 2;
  MPI_Win_fence(0, window);
  if (rank == 1) USE(cells[beside]);  // [load]
  if (rank == 0) usleep(20000);
  if (rank == 0) MPI_Put(&size, 1, MPI_INT, 1, at, 1, MPI_INT, window);      // [put]
  if (rank == 0) MPI_Get(&copy, 1, MPI_INT, 1, at + 4, 1, MPI_INT, window);  // [get]
  MPI_Barrier(WORLD);
  USE(cells[1]);
  if (rank == 1) cells[beside + 1] = 0;  // [store]
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  cells[0] = cells[1];
  MPI_Win_free(&window);
}

static void Flavours(void) {
  enum { kBytes = 16 << 20 };
  MPI_Win window;
  int* cells = calloc(kBytes, 1);
  MPI_Win_create(cells, kBytes, 1, MPI_INFO_NULL, WORLD, &window);
  Fences(window, cells + kLarge, kLarge * (MPI_Aint)sizeof(int));  // [created]

  MPI_Aint address;
  MPI_Get_address(cells, &address);
  MPI_Bcast(&address, 1, MPI_AINT, 1, WORLD);
  MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
  MPI_Win_attach(window, cells, 16);
  Fences(window, cells, address);  // [dynamic]
  free(cells);

  MPI_Win_allocate(16, 1, MPI_INFO_NULL, WORLD, (void*)&cells, &window);
  Fences(window, cells, 0);  // [allocated]
  MPI_Win_allocate_shared(16, 1, MPI_INFO_NULL, WORLD, (void*)&cells, &window);
  Fences(window, cells, 0);  // [shared]
}

static void PostAndForward(void) {
  int cells[3] = {0};
  MPI_Win window = Expose(cells, 3);
  MPI_Group other = Only(peer);
  MPI_Win_post(other, 0, window);
  MPI_Win_start(other, 0, window);
  if (rank == 0) MPI_Accumulate(&size, 1, MPI_INT, 1, 0, 1, MPI_INT, MPI_SUM, window);  // [sum]
  if (rank == 1) MPI_Put(&cells[bug ? 0 : 2], 1, MPI_INT, 0, 1, 1, MPI_INT, window);    // [forward]
  MPI_Win_complete(window);
  MPI_Win_wait(window);
  USE(cells[0] + cells[1]);
  MPI_Group_free(&other);
  MPI_Win_free(&window);
}

static void PassiveEpochs(void) {
  int cells[2] = {0};
  MPI_Win window = Expose(cells, 2);
  MPI_Win_lock_all(0, window);
  if (rank == 0) MPI_Put(&size, 1, MPI_INT, 1, 0, 1, MPI_INT, window);  // [first]
  if (rank == 0) MPI_Put(&size, 1, MPI_INT, 1, 1, 1, MPI_INT, window);  // [second]
  MPI_Win_flush_all(window);
  if (!bug) MPI_Barrier(WORLD);
  if (rank == 1) uses += cells[0];  // [look]
  if (rank == 1) cells[1] = 0;      // [clear]
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

// The flag comes before the first look, and after it; by a put, and by an atomic.
static void PolledFlags(void) {
  volatile int cells[2] = {0};
  MPI_Win window = Expose((int*)cells, 2);
  MPI_Win_lock_all(0, window);
  for (int round = 1; round <= 4; ++round) {
    MPI_Barrier(WORLD);
    if (rank == round % 2) usleep(50000);
    if (rank == 0) {
      MPI_Put(&round, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
      MPI_Win_flush(1, window);
      if (round <= 2) MPI_Put(&round, 1, MPI_INT, 1, 1, 1, MPI_INT, window);
      if (round > 2) MPI_Accumulate(&round, 1, MPI_INT, 1, 1, 1, MPI_INT, MPI_REPLACE, window);
      MPI_Win_flush(1, window);
    } else {
      while (cells[1] == 0) MPI_Win_sync(window);
      EXPECT(cells[0] == round);
      cells[0] = cells[1] = 0;
    }
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

static void SharedWindow(void) {
  struct Board {
    int value;
    int other;
    int sum;
    atomic_int turn;
    atomic_flag lock;
  }* board;
  MPI_Win window;
  MPI_Aint bytes;
  int unit;
  MPI_Win_allocate_shared(sizeof *board, 1, MPI_INFO_NULL, WORLD, (void*)&board, &window);
  MPI_Win_shared_query(window, 0, &bytes, &unit, (void*)&board);
  if (rank == 0) memset(board, 0, sizeof *board);
  MPI_Win_fence(0, window);
  if (rank == 0) board->value = 1;  // [give]
  if (rank == 0) board->other = 1;  // [own]
  if (!bug) MPI_Win_fence(0, window);
  if (rank == 1) board->other = 2;      // [clash]
  if (rank == 1) uses += board->value;  // [take]
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  for (int turn = rank; turn < 6; turn += 2) {
    while (atomic_load_explicit(&board->turn, memory_order_acquire) != turn) sched_yield();
    ++board->value;
    atomic_store_explicit(&board->turn, turn + 1, memory_order_release);
    while (atomic_flag_test_and_set(&board->lock)) sched_yield();
    ++board->sum;
    atomic_flag_clear_explicit(&board->lock, memory_order_release);
  }
  MPI_Win_free(&window);
}

static void Run(void) {
  PendingSends();
  PendingReceives();
  Flavours();
  PostAndForward();
  PassiveEpochs();
  PolledFlags();
  SharedWindow();
}

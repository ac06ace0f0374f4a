// Rank 0 hears from all others, in the way that the first argument names. With a second, the job
// fails in that way if it hears them in descending order.

#include "tests/checker/case_parts.h"

enum { kMostRanks = 8 };

static int heard[kMostRanks];

static void Receive(int count) {
  for (int i = 0; i < count; ++i)
    MPI_Recv(&heard[i], 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE);  // [receive]
}

static void Post(void) {
  MPI_Request requests[kMostRanks];
  for (int i = 0; i < size - 1; ++i)
    MPI_Irecv(&heard[i], 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &requests[i]);
  for (int i = size - 2; i >= 0; --i) MPI_Wait(&requests[i], IGNORE);
}

static void Probe(int waits) {
  for (int i = 0; i < size - 1; ++i) {
    MPI_Status status;
    if (waits) MPI_Probe(MPI_ANY_SOURCE, 0, WORLD, &status);  // [probe]
    for (int found = waits; !found;) MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, &status);
    MPI_Recv(&heard[i], 1, MPI_INT, status.MPI_SOURCE, 0, WORLD, IGNORE);
  }
}

static void WaitForAny(void) {
  MPI_Request requests[kMostRanks];
  int values[kMostRanks];
  for (int i = 0; i < size - 1; ++i)
    MPI_Irecv(&values[i], 1, MPI_INT, i + 1, 0, WORLD, &requests[i]);
  for (int i = 0; i < size - 1; ++i) {
    int index = 0;
    MPI_Waitany(size - 1, requests, &index, IGNORE);  // [waitany]
    heard[i] = values[index];
  }
}

static void TakeTickets(void) {
  int next = 0;
  int ticket = 0;
  const int one = 1;
  MPI_Win window = Expose(&next, 1);  // [lock]
  if (rank != 0) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, 0, MPI_SUM, window);
    MPI_Win_unlock(0, window);
  }
  MPI_Win_free(&window);
  int tickets[kMostRanks];
  MPI_Gather(&ticket, 1, MPI_INT, tickets, 1, MPI_INT, 0, WORLD);
  for (int other = 1; rank == 0 && other < size; ++other) heard[tickets[other]] = other;
}

// Each sends only once the one before it has been heard.
static void Chain(void) {
  if (rank != 0) {
    if (rank != 1) MPI_Recv(NULL, 0, MPI_INT, 0, 1, WORLD, IGNORE);
    MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
  }
  for (int next = 2; rank == 0 && next <= size; ++next) {
    Receive(1);
    if (next < size) MPI_Send(NULL, 0, MPI_INT, next, 1, WORLD);
  }
}

static void Collect(const char* how) {
  if (strcmp(how, "lock") == 0) {
    TakeTickets();
  } else if (strcmp(how, "chain") == 0) {
    Chain();
  } else if (strcmp(how, "two_collectors") == 0) {
    if (rank < 2) Receive(2);
    for (int to = 0; rank >= 2 && to < 2; ++to) MPI_Send(&rank, 1, MPI_INT, to, 0, WORLD);
  } else if (rank != 0) {
    MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
  } else if (strcmp(how, "receive") == 0) {
    Receive(size - 1);
  } else if (strcmp(how, "post") == 0) {
    Post();
  } else if (strcmp(how, "waitany") == 0) {
    WaitForAny();
  } else {
    Probe(strcmp(how, "probe") == 0);
  }
}

int main(int argc, char** argv) {
  Start(argc, argv);
  Collect(argv[1]);
  const int fails = argc > 2 && heard[0] == size - 1 && heard[1] == size - 2;
  if (fails && strcmp(argv[2], "abort") == 0) MPI_Abort(WORLD, 3);
  if (fails && strcmp(argv[2], "hang") == 0) MPI_Recv(NULL, 0, MPI_INT, 1, 9, WORLD, IGNORE);
  MPI_Finalize();
  if (rank == 0) puts("done");
  return fails ? 4 : 0;
}

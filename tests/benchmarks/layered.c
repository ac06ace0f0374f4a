// layered DEPTH ROUNDS: each round descends 20 frames by one of eight ways, and exchanges a message
// with itself, from the bottom if DEPTH is 20 and otherwise from main.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int is_deep;
static volatile int returns;  // Counting them prevents tail calls.

[[gnu::always_inline]] static inline void Exchange(void) {
  const int out = returns;
  int in = -1;
  MPI_Request requests[2];
  MPI_Irecv(&in, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
  MPI_Isend(&out, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  if (in != out) MPI_Abort(MPI_COMM_WORLD, 1);
}

[[gnu::noinline]] static void Bottom(void) {
  if (is_deep) Exchange();
}

#define FRAME(name, callee)                  \
  [[gnu::noinline]] static void name(void) { \
    callee();                                \
    ++returns;                               \
  }
#define THREE_FRAMES(name, callee) \
  FRAME(name##1, callee) FRAME(name##2, name##1) FRAME(name, name##2)
#define NINE_FRAMES(name, callee) \
  THREE_FRAMES(name##A, callee) THREE_FRAMES(name##B, name##A) THREE_FRAMES(name, name##B)

// With Bottom and main, that makes 20. The ways share their inner half, as a library's callers do.
NINE_FRAMES(Library, Bottom)
NINE_FRAMES(WayA, Library)
NINE_FRAMES(WayB, Library)
NINE_FRAMES(WayC, Library)
NINE_FRAMES(WayD, Library)
NINE_FRAMES(WayE, Library)
NINE_FRAMES(WayF, Library)
NINE_FRAMES(WayG, Library)
NINE_FRAMES(WayH, Library)

int main(int argc, char** argv) {
  static void (*const kWays[])(void) = {WayA, WayB, WayC, WayD, WayE, WayF, WayG, WayH};
  MPI_Init(&argc, &argv);
  is_deep = strtol(argv[1], NULL, 10) == 20;
  const long rounds = strtol(argv[2], NULL, 10);
  const double start = MPI_Wtime();
  for (long i = 0; i < rounds; ++i) {
    kWays[i % 8]();
    if (!is_deep) Exchange();
  }
  printf("%f\n", (MPI_Wtime() - start) * 1e6 / 3 / (double)rounds);  // Microseconds a call.
  MPI_Finalize();
}

// Behaves as its first argument says, for the tests of the launcher and of start-up.

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int rank;
static int size;

static void Describe(void) {
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  int* program = NULL;
  int found = 0;
  MPI_Get_library_version(version, &length);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, (void*)&program, &found);
  printf("rank %d of %d, program %d, %s\n", rank, size, *program, version);
}

static void NameEngine(void) {
  MPI_Win window = MPI_WIN_NULL;
  MPI_Info info = MPI_INFO_NULL;
  void* base = NULL;
  char engine[16];
  int found = 0;
  MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, (void*)&base, &window);
  MPI_Win_get_info(window, &info);
  MPI_Info_get(info, "limpid_osc", sizeof engine - 1, engine, &found);
  if (rank == 0) puts(engine);
  MPI_Info_free(&info);
  MPI_Win_free(&window);
}

static void WriteLinesInPieces(void) {
  for (int line = 0; line < 200; ++line) {
    for (int piece = 0; piece < 100; ++piece) {
      printf("%0100d", rank);
      fflush(stdout);
    }
    puts("");
  }
}

static void SendToNobody(void) {
  MPI_Send(&rank, 1, MPI_INT, 70, 0, MPI_COMM_WORLD);  // [bad send]
}

// Prints how often rank 0 gave up its core of its own accord, which spinning never does.
static void CountSleeps(void) {
  struct rusage before;
  struct rusage after;
  getrusage(RUSAGE_SELF, &before);
  if (rank == 1) usleep(500000);
  MPI_Barrier(MPI_COMM_WORLD);
  getrusage(RUSAGE_SELF, &after);
  if (rank == 0) printf("%ld\n", after.ru_nvcsw - before.ru_nvcsw);
}

// Rank 1 floods rank 0, which waits for rank 2. Prints rank 0's peak memory in MiB.
static void Flood(void) {
  enum { kMessages = 40000, kBytes = 4096 };
  static char data[kBytes];
  struct rusage usage;
  if (rank == 2) {
    usleep(700000);
    MPI_Send(data, 0, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    return;
  }
  if (rank == 0) MPI_Recv(data, 0, MPI_CHAR, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  for (int i = 0; i < kMessages; ++i) {
    if (rank == 1) MPI_Send(data, kBytes, MPI_CHAR, 0, i, MPI_COMM_WORLD);
    if (rank == 0) MPI_Recv(data, kBytes, MPI_CHAR, 1, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  getrusage(RUSAGE_SELF, &usage);
  if (rank == 0) printf("%ld\n", usage.ru_maxrss / 1024);
}

// What the last rank does while the others wait for it.
static void Misbehave(const char* what) {
  if (strcmp(what, "abort") == 0) {
    printf("last words");
    MPI_Abort(MPI_COMM_WORLD, 42);  // [abort]
  }
  if (strcmp(what, "crash") == 0) raise(SIGSEGV);
  if (strcmp(what, "exit") == 0) exit(7);
  if (strcmp(what, "skip-finalize") == 0) exit(0);
  if (strcmp(what, "bad-argument") == 0) SendToNobody();  // [caller]
  while (strcmp(what, "hang") == 0) pause();
}

int main(int argc, char** argv) {
  const char* what = argc > 1 ? argv[1] : "describe";
  if (strcmp(what, "before-init") == 0) MPI_Barrier(MPI_COMM_WORLD);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (strcmp(what, "describe") == 0) Describe();
  if (strcmp(what, "engine") == 0) NameEngine();
  if (strcmp(what, "lines") == 0) WriteLinesInPieces();
  if (strcmp(what, "sleep") == 0) CountSleeps();
  if (strcmp(what, "flood") == 0) Flood();
  if (strcmp(what, "hang") == 0) printf("%d\n", (int)getpid());
  if (rank == size - 1) Misbehave(what);
  MPI_Finalize();
  if (strcmp(what, "fail-late") != 0) return 0;
  if (rank == 0) return 5;
  usleep(600000);
  puts("finished");
  return 6;
}

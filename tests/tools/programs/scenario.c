// Behaves as its first argument says, for the tests of the launcher and of start-up.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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

static void CountNeighbours(void) {
  MPI_Comm host;
  int count = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_size(host, &count);
  MPI_Comm_free(&host);
  printf("%d\n", count);
}

// Two ranks swap large messages from memory that is mapped anew, at the same place, for each.
// Prints whether any fragment went by verbs, and how many messages came by RDMA.
static void ShowCounters(void) {
  enum { kBytes = 1 << 20 };
  const char* names[] = {"btl_verbs_fragments_sent", "pml_rdma_messages"};
  MPI_T_pvar_session session;
  MPI_T_pvar_handle handles[2];
  unsigned long long values[2];
  int number;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &number);
  MPI_T_pvar_session_create(&session);
  for (int i = 0; i < 2; ++i) {
    MPI_T_pvar_get_index(names[i], MPI_T_PVAR_CLASS_COUNTER, &number);
    MPI_T_pvar_handle_alloc(session, number, NULL, &handles[i], &number);
    MPI_T_pvar_start(session, handles[i]);
  }
  for (int i = 0; i < 5; ++i) MPI_Barrier(MPI_COMM_WORLD);  // Time for a handshake.
  for (int round = 1; round <= 4; ++round) {
    char* data =
        (char*)mmap(NULL, 2L * kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(data, round, kBytes);
    MPI_Sendrecv(data, kBytes, MPI_CHAR, 1 - rank, 0, data + kBytes, kBytes, MPI_CHAR, 1 - rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (memcmp(data, data + kBytes, kBytes) != 0) MPI_Abort(MPI_COMM_WORLD, 3);
    munmap(data, 2L * kBytes);
  }
  for (int i = 0; i < 2; ++i) MPI_T_pvar_read(session, handles[i], &values[i]);
  if (rank == 0) printf("verbs %d, rdma %llu\n", values[0] != 0, values[1]);
  MPI_T_finalize();
}

static int* volatile nowhere;

// clang-format off
static void Recurse(void) { if (nowhere == NULL) Recurse(); nowhere = NULL; }  // [recurse]
// clang-format on

// What the last rank does while the others wait for it.
static void Misbehave(const char* what) {
  if (strcmp(what, "abort") == 0) {
    printf("last words");
    MPI_Abort(MPI_COMM_WORLD, 42);  // [abort]
  }
  if (strcmp(what, "crash") == 0) *nowhere = 1;        // [crash]
  if (strcmp(what, "illegal") == 0) __builtin_trap();  // [illegal]
  if (strcmp(what, "overflow") == 0) Recurse();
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
  if (strcmp(what, "neighbours") == 0) CountNeighbours();
  const int awaits_input = strcmp(what, "await-input") == 0;
  if (strcmp(what, "hang") == 0 || awaits_input) printf("%d\n", (int)getpid());
  if (awaits_input && rank == 0) getchar();
  if (strcmp(what, "counters") == 0 || awaits_input) ShowCounters();
  if (rank == size - 1) Misbehave(what);
  MPI_Finalize();
  if (strcmp(what, "fail-late") != 0) return 0;
  if (rank == 0) return 5;
  usleep(600000);
  puts("finished");
  return 6;
}

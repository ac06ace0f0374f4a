// Programs whose point is how they start and end. The first argument chooses one.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int SumOfOnes(MPI_Comm comm) {
  const int one = 1;
  int sum = 0;
  MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm);
  return sum;
}

static void UseSession(void) {
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "lives", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  printf("session of %d\n", SumOfOnes(comm));
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  if (getenv("USE_WORLD") != NULL) MPI_Barrier(MPI_COMM_WORLD);
  MPI_Session_finalize(&session);
}

// Sets the eager limit before MPI_Init, and reads it afterwards.
static void Tune(unsigned long long limit) {
  int number;
  MPI_T_cvar_handle handle;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &number);
  MPI_T_cvar_get_index("btl_sm_eager_limit", &number);
  MPI_T_cvar_handle_alloc(number, NULL, &handle, &number);
  const int code = MPI_T_cvar_write(handle, &limit);
  MPI_Init(NULL, NULL);
  MPI_T_cvar_read(handle, &limit);
  printf("%s %llu\n", code == MPI_SUCCESS ? "set" : "refused", limit);
  MPI_T_finalize();
}

static void Spawn(char** command) {
  MPI_Comm children;
  MPI_Comm_spawn(command[0], command + 1, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children,
                 MPI_ERRCODES_IGNORE);
  printf("%d children\n", SumOfOnes(children));
  MPI_Comm_free(&children);
}

static void BeChild(const char* fault) {
  MPI_Comm parent;
  MPI_Request forgotten;
  MPI_Comm_get_parent(&parent);
  if (strcmp(fault, "crash") == 0) abort();
  if (strcmp(fault, "forget") == 0)
    MPI_Irecv(NULL, 0, MPI_INT, 0, 0, parent, &forgotten);  // [forget]
  SumOfOnes(parent);
}

// Meets a job of another launcher. The server takes `fault` as the end of the meeting.
static void Meet(int serves, const char* fault) {
  char port[MPI_MAX_PORT_NAME] = "";
  int rank;
  MPI_Comm other;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (serves) {
    if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port);
    if (rank == 0) MPI_Publish_name("meeting", MPI_INFO_NULL, port);
    if (rank == 0) puts("published");
    while (strcmp(fault, "deaf") == 0) pause();
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other);
  } else {
    MPI_Lookup_name("meeting", MPI_INFO_NULL, port);
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other);
  }
  printf("met %d\n", SumOfOnes(other));
  if (strcmp(fault, "crash-connected") == 0) abort();
  MPI_Comm_disconnect(&other);
  if (strcmp(fault, "crash-later") == 0) abort();
}

int main(int argc, char** argv) {
  const char* what = argv[1];
  const char* detail = argc > 2 ? argv[2] : "";
  if (strcmp(what, "sessions") == 0) {
    for (int round = 0; round < 2; ++round) UseSession();
    return 0;
  }
  if (strcmp(what, "tune") == 0) {
    Tune(strtoull(detail, NULL, 10));
  } else {
    MPI_Init(&argc, &argv);
  }
  if (strcmp(what, "spawn") == 0) Spawn(argv + 2);
  if (strcmp(what, "child") == 0) BeChild(detail);
  if (strcmp(what, "serve") == 0 || strcmp(what, "call") == 0) Meet(what[0] == 's', detail);
  MPI_Finalize();
  if (strcmp(what, "session-after-world") == 0) UseSession();
  return 0;
}

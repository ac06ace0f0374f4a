// Each kind of value that differs between ABIs, in both directions. It needs two ranks.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) Check(condition, __LINE__)

static int rank;
static int calls;

static void Check(int holds, int line) {
  if (holds) return;
  printf("failed at line %d\n", line);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void Messages(void) {
  enum { kMany = 20 };
  MPI_Request requests[kMany];
  MPI_Status statuses[kMany];
  int numbers[kMany];
  for (int i = 0; i < kMany; ++i) {
    MPI_Irecv(&numbers[i], 1, MPI_INT, i == 0 ? MPI_PROC_NULL : MPI_ANY_SOURCE, MPI_ANY_TAG,
              MPI_COMM_WORLD, &requests[i]);
    statuses[i].MPI_ERROR = 12345;
  }
  for (int i = 1; i < kMany; ++i) MPI_Send(&i, 1, MPI_INT, 1 - rank, i, MPI_COMM_WORLD);
  MPI_Waitall(kMany, requests, statuses);
  CHECK(statuses[0].MPI_SOURCE == MPI_PROC_NULL && statuses[0].MPI_TAG == MPI_ANY_TAG);
  CHECK(statuses[19].MPI_TAG == 19 && statuses[19].MPI_ERROR == 12345 && numbers[19] == 19);
  CHECK(requests[19] == MPI_REQUEST_NULL);

  MPI_Status made;
  MPI_Count elements = 0;
  int flag = 0;
  MPI_Status_set_cancelled(&made, 1);
  MPI_Status_set_elements_x(&made, MPI_DOUBLE, 5000000000);
  MPI_Get_elements_x(&made, MPI_DOUBLE, &elements);
  MPI_Test_cancelled(&made, &flag);
  CHECK(elements == 5000000000 && flag);
}

// Under Valgrind, what matters only at the root may be unset elsewhere.
static void Collectives(void) {
  struct {
    int* buffer;
    MPI_Datatype type;
  }* at_root = malloc(sizeof *at_root);
  int both[2];
  if (rank == 0) at_root->buffer = both;
  if (rank == 0) at_root->type = MPI_INT;
  MPI_Gather(&rank, 1, MPI_INT, at_root->buffer, 1, at_root->type, 0, MPI_COMM_WORLD);  // NOLINT
  CHECK(rank != 0 || both[1] == 1);
  free(at_root);
  const int counts[] = {1, 1};
  const int places[] = {0, sizeof(int)};
  const MPI_Datatype types[] = {MPI_INT, MPI_INT};
  both[0] = both[1] = rank;
  MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, both, counts, places, types, MPI_COMM_WORLD);
  CHECK(both[0] == 0 && both[1] == 1);
}

static void Types(void) {
  const int size = 8;
  const int distribution = MPI_DISTRIBUTE_CYCLIC;
  const int argument = MPI_DISTRIBUTE_DFLT_DARG;
  const int processes = 2;
  MPI_Datatype array;
  MPI_Datatype element;
  int integers[8];
  int unused[3];
  int combiner;
  MPI_Type_create_darray(2, rank, 1, &size, &distribution, &argument, &processes, MPI_ORDER_FORTRAN,
                         MPI_FLOAT, &array);
  MPI_Type_get_envelope(array, &unused[0], &unused[1], &unused[2], &combiner);
  MPI_Type_get_contents(array, 8, 0, 1, integers, NULL, &element);
  CHECK(combiner == MPI_COMBINER_DARRAY && element == MPI_FLOAT && integers[3] == size);
  CHECK(integers[4] == distribution && integers[5] == argument && integers[7] == MPI_ORDER_FORTRAN);
  CHECK(MPI_Type_f2c(MPI_Type_c2f(array)) == array &&
        MPI_Comm_f2c(MPI_Comm_c2f(MPI_COMM_SELF)) == MPI_COMM_SELF);
  char name[2 * MPI_MAX_OBJECT_NAME] = {0};
  memset(name, 'x', 127);
  MPI_Type_set_name(array, name);
  MPI_Type_get_name(array, name, &combiner);
  CHECK(combiner == MPI_MAX_OBJECT_NAME - 1 && name[combiner] == 0);
  MPI_Type_free(&array);
  CHECK(array == MPI_DATATYPE_NULL);
}

static void NoteError(MPI_Comm* comm, int* code, ...) {  // NOLINT(readability-non-const-parameter)
  calls = *comm == MPI_COMM_WORLD ? *code : -1;
}

static void Errors(void) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(NoteError, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  // No rank in either ABI, though one in Limpid's own.
  const int no_rank = MPI_ROOT == -3 ? -4 : -3;
  CHECK(MPI_Send(&rank, 1, MPI_INT, no_rank, 0, MPI_COMM_WORLD) == MPI_ERR_RANK &&
        calls == MPI_ERR_RANK);
  CHECK(MPI_Send(&rank, 1, (MPI_Datatype)0, 0, 0, MPI_COMM_WORLD) == MPI_ERR_TYPE);
  int added;
  int found;
  int* last;
  MPI_Add_error_class(&added);
  MPI_Comm_call_errhandler(MPI_COMM_WORLD, added);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, (void*)&last, &found);
  CHECK(added > MPI_ERR_LASTCODE && calls == added && *last == added);
  MPI_Errhandler_free(&handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

static int CountDeletion(MPI_Comm comm, int key, void* value, void* state) {
  calls += comm != MPI_COMM_NULL && key == *(int*)state && value == &rank;
  return MPI_SUCCESS;
}

static void Attributes(void) {
  static int key;
  MPI_Comm copy;
  int comparison;
  calls = 0;
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, CountDeletion, &key, &key);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, &rank);
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Comm_compare(MPI_COMM_WORLD, copy, &comparison);
  MPI_Comm_free(&copy);
  MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
  MPI_Comm_free_keyval(&key);
  CHECK(calls == 2 && key == MPI_KEYVAL_INVALID && comparison == MPI_CONGRUENT);
}

static void FilesAndPorts(const char* path) {
  const int wanted = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
  MPI_File file;
  MPI_Offset position;
  int mode;
  CHECK(MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file) ==
            MPI_ERR_NO_SUCH_FILE &&
        file == MPI_FILE_NULL);
  MPI_File_open(MPI_COMM_WORLD, path, wanted, MPI_INFO_NULL, &file);
  MPI_File_get_amode(file, &mode);
  MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_seek(file, -1, MPI_SEEK_END);
  MPI_File_get_position(file, &position);
  CHECK(mode == wanted && position == 7);
  MPI_File_close(&file);

  char port[MPI_MAX_PORT_NAME] = {0};
  MPI_Comm joined;
  if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port);
  MPI_Bcast(port, sizeof port, MPI_CHAR, 0, MPI_COMM_WORLD);
  (rank == 0 ? MPI_Comm_accept : MPI_Comm_connect)(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &joined);
  MPI_Bcast(&mode, 1, MPI_INT, rank == 0 ? MPI_ROOT : 0, joined);
  MPI_Comm_disconnect(&joined);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  Messages();
  Collectives();
  Types();
  Errors();
  Attributes();
  FilesAndPorts(argv[1]);
  if (rank == 0) puts("passed");
  return MPI_Finalize();
}

// Arguments that break a rule, on three ranks.

#include "tests/checker/case.h"

static const int kOnes[3] = {1, 1, 1};
static int out[16];
static int in[16];

static MPI_Datatype Committed(MPI_Datatype type) {
  MPI_Type_commit(&type);
  return type;
}

static void Blocks(void) {
  const int counts[3] = {2, 2, 0};
  const int starts[3] = {0, bug ? 1 : 2, 0};
  const int own = counts[rank];
  MPI_Gatherv(out, own, MPI_INT, in, counts, starts, MPI_INT, 1, WORLD);  // [receive-overlap error]
  MPI_Datatype column;
  MPI_Datatype step;
  MPI_Type_vector(2, 1, bug ? 2 : 3, MPI_INT, &column);
  MPI_Type_create_resized(column, 0, sizeof(int), &step);
  MPI_Alltoall(out, 2, MPI_INT, in, 1, Committed(step), WORLD);        // [receive-overlap error]
  MPI_Sendrecv(out, 6, MPI_INT, rank, 0, in, 3, step, rank, 0, WORLD,  // [receive-overlap error]
               IGNORE);
  MPI_Type_free(&column);
  MPI_Type_free(&step);
}

static void Datatypes(void) {
  const int twice[3] = {4, 0, 4};
  const int once[3] = {4, 0, 2};
  MPI_Datatype sent;
  MPI_Datatype got;
  MPI_Type_indexed(3, kOnes, twice, MPI_INT, &sent);
  MPI_Type_indexed(3, kOnes, bug ? twice : once, MPI_INT, &got);
  MPI_Bcast(in, 1, Committed(rank == 0 ? sent : got), 0, WORLD);  // [receive-overlap error]
  MPI_Type_free(&sent);
  MPI_Type_free(&got);
}

static void PostFromFrame(MPI_Request* request, const int* lasting) {
  const int own[3] = {1, 1, 1};
  MPI_Ireduce_scatter(out, in, bug ? own : lasting, MPI_INT, MPI_SUM,  // [pending-array error]
                      WORLD, request);
}

static void Arrays(void) {
  MPI_Request request;
  PostFromFrame(&request, kOnes);
  MPI_Wait(&request, IGNORE);

  int* starts = Filled(3, 0);
  MPI_Iallgatherv(out, 1, MPI_INT, in, kOnes, starts, MPI_INT, WORLD,  // [pending-array error]
                  &request);
  if (!bug) MPI_Wait(&request, IGNORE);
  free(starts);
  MPI_Wait(&request, IGNORE);

  const int bytes[3] = {0, 4, 8};
  MPI_Datatype types[3] = {MPI_INT, MPI_INT, MPI_INT};
  MPI_Alltoallw_init(out, kOnes, bytes, types, in, kOnes, bytes, types,  // [pending-array error]
                     WORLD, MPI_INFO_NULL, &request);
  if (bug) types[2] = MPI_FLOAT;
  MPI_Start(&request);
  MPI_Wait(&request, IGNORE);
  MPI_Request_free(&request);
}

static void Requests(void) {
  MPI_Request request;
  MPI_Irecv(in, 1, MPI_INT, rank, 1, WORLD, &request);
  MPI_Cancel(&request);
  MPI_Request_free(&request);
  MPI_Irecv(in, bug, MPI_INT, rank, 1, WORLD, &request);
  MPI_Request_free(&request);  // [freed-receive warning]
  MPI_Ssend(out, bug, MPI_INT, rank, 1, WORLD);
}

static void Operations(void) {
  char letter = 0;
  MPI_Aint address = 0;
  MPI_Allreduce(MPI_IN_PLACE, &letter, 1,  // [undefined-operation warning]
                bug ? MPI_CHAR : MPI_SIGNED_CHAR, MPI_MAX, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &address, 1, MPI_AINT,  // [undefined-operation warning]
                bug ? MPI_LOR : MPI_BOR, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, in, 1, MPI_INT, MPI_LOR, WORLD);
}

// One rank asks for the limit, and only later.
static void Tags(void) {
  int* limit = NULL;
  int found = 0;
  MPI_Sendrecv(NULL, 0, MPI_INT, rank, 32767, NULL, 0, MPI_INT, rank, 32767, WORLD, IGNORE);
  MPI_Sendrecv(NULL, 0, MPI_INT, rank, 32768, NULL, 0, MPI_INT, rank,  // [large-tag warning]
               32768, WORLD, IGNORE);
  if (!bug && rank == 2) MPI_Comm_get_attr(WORLD, MPI_TAG_UB, (void*)&limit, &found);
}

static void Windows(void) {
  int cells[4] = {0};
  MPI_Win window = Expose(cells, 4);
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Put(out, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
  if (!bug) MPI_Win_fence(0, window);
  if (rank == 1) MPI_Put(cells, 2, MPI_INT, 2, 0, 2, MPI_INT, window);  // [rma-race error]
  MPI_Win_fence(0, window);

  if (rank == 0) MPI_Put(out, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
  if (!bug) MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  if (rank == 2) {
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
    MPI_Put(out, 1, MPI_INT, 1, 3, 1, MPI_INT, window);  // [lock-in-fence error]
    MPI_Win_unlock(1, window);
  }
  MPI_Barrier(WORLD);
  MPI_Win_fence(0, window);  // [lock-in-fence warning]
  MPI_Win_free(&window);
}

static void Run(void) {
  Blocks();
  Datatypes();
  Arrays();
  Requests();
  Operations();
  Tags();
  Windows();
}

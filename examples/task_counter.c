/* Dynamic load balancing as chemistry codes do it: a task counter in MPI_Win_create memory.
 *
 * Rank 0's window holds, for each rank, how many tasks it has taken. To take one, a rank locks the
 * window, reads the other ranks' shares through an indexed datatype, and adds one to its own. The
 * sum is the number of its task. Rank 0 serves all this while it waits in MPI_Barrier.
 *
 * Compile with -DPLANT_BUG to read the shares before the unlock has completed the MPI_Get. */

#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { kTasks = 100, kHost = 0 };

typedef struct {
  MPI_Win window;
  MPI_Datatype other_ranks;
  int64_t* shares; /* Only on the host. */
  int64_t* seen;
  int64_t taken;
  int rank;
  int size;
} Counter;

static Counter CreateCounter(void) {
  Counter counter = {0};
  MPI_Comm_rank(MPI_COMM_WORLD, &counter.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &counter.size);
  const MPI_Aint bytes = counter.size * (MPI_Aint)sizeof(int64_t);
  counter.seen = malloc(bytes);
  if (counter.rank == kHost) counter.shares = calloc(counter.size, sizeof(int64_t));
  MPI_Win_create(counter.shares, counter.rank == kHost ? bytes : 0, sizeof(int64_t), MPI_INFO_NULL,
                 MPI_COMM_WORLD, &counter.window);

  const int lengths[] = {counter.rank, counter.size - counter.rank - 1};
  const int starts[] = {0, counter.rank + 1};
  MPI_Type_indexed(2, lengths, starts, MPI_INT64_T, &counter.other_ranks);
  MPI_Type_commit(&counter.other_ranks);
  return counter;
}

static int64_t NextTask(Counter* counter) {
  const int64_t one = 1;
  const int others = counter->size - 1;
  int64_t task = counter->taken++;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, kHost, 0, counter->window);
  MPI_Get(counter->seen, others, MPI_INT64_T, kHost, 0, 1, counter->other_ranks, counter->window);
  MPI_Accumulate(&one, 1, MPI_INT64_T, kHost, counter->rank, 1, MPI_INT64_T, MPI_SUM,
                 counter->window);
#ifdef PLANT_BUG
  if (others > 0 && counter->seen[0] < 0) puts("a negative share"); /* The planted bug. */
#endif
  MPI_Win_unlock(kHost, counter->window);
  for (int i = 0; i < others; ++i) task += counter->seen[i];
  return task;
}

static void DestroyCounter(Counter* counter) {
  MPI_Type_free(&counter->other_ranks);
  MPI_Win_free(&counter->window);
  free(counter->shares);
  free(counter->seen);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Counter counter = CreateCounter();

  int done[kTasks] = {0};
  if (counter.rank != kHost || counter.size == 1) {
    for (int64_t task = NextTask(&counter); task < kTasks; task = NextTask(&counter)) ++done[task];
  }
  MPI_Barrier(MPI_COMM_WORLD);

  MPI_Allreduce(MPI_IN_PLACE, done, kTasks, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  int wrong = 0;
  for (int task = 0; task < kTasks; ++task) wrong += done[task] != 1;
  if (wrong != 0 && counter.rank == kHost) printf("%d tasks were not done exactly once\n", wrong);

  DestroyCounter(&counter);
  MPI_Finalize();
  return wrong != 0;
}

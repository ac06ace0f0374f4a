// OpenMP's constructs around MPI's calls. With "bug", each function lacks an order.

#include "tests/checker/case_parts.h"

static void Receive(int* into) { MPI_Allreduce(&rank, into, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF); }

static void Master(void) {
  int halo = 0;
#pragma omp parallel num_threads(2)
  {
#pragma omp master
    Receive(&halo);  // [master]
    if (!bug) {
#pragma omp barrier
    }
    volatile int copy = halo;  // [all]
    (void)copy;
  }
}

// One thread runs both. Their own variables may have one address.
static void Tasks(void) {
  int halo = 0;
#pragma omp parallel num_threads(1)
  {
#pragma omp task shared(halo)
    Receive(&halo);  // [task]
    if (!bug) {
#pragma omp taskwait
    }
#pragma omp task shared(halo)
    halo = 2;  // [sibling]
  }
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    for (int i = 0; i < 8; ++i) {
#pragma omp task firstprivate(i)
      {
        int own = i;
#pragma omp critical
        Receive(&own);
      }
    }
#pragma omp taskwait
#pragma omp task depend(out : halo) shared(halo)
    Receive(&halo);
#pragma omp task depend(in : halo) shared(halo)
    USE(halo);
  }
}

static void Sections(int threads) {
  int halo = 0;
  int other = 0;
#pragma omp parallel sections num_threads(threads)
  {
#pragma omp section
    Receive(&halo);  // [section]
#pragma omp section
    *(bug ? &halo : &other) = 2;  // [next]
  }
  Receive(&other);
}

static void Loops(void) {
  int cells[8];
#pragma omp parallel num_threads(2)
  {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 8; ++i) cells[i] = i;
#pragma omp for ordered schedule(static, 1)
    for (int i = 0; i < 7; ++i) {
#pragma omp ordered
      Receive(&cells[cells[i] + 1]);
    }
  }
}

// A barrier of one thread's does not order another's load.
static void Window(void) {
  int cell = 0;
  MPI_Win window = Expose(&cell, 1);
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    MPI_Put(&size, 1, MPI_INT, 1, 0, 1, MPI_INT, window);  // [put]
    MPI_Win_unlock(1, window);
  }
#pragma omp parallel num_threads(2)
  {
#pragma omp master
    MPI_Barrier(WORLD);
    if (!bug) {
#pragma omp barrier
    }
    volatile int copy = cell;  // [target]
    (void)copy;
  }
  MPI_Win_free(&window);
}

int main(int argc, char** argv) {
  int provided;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  bug = argc > 1 && strcmp(argv[1], "bug") == 0;
  Master();
  Tasks();
#ifdef __clang__  // It compiles sections into a loop, of which the run-time knows only the bounds.
  Sections(2);
#else
  Sections(1);
#endif
  Loops();
  Window();
  MPI_Finalize();
}

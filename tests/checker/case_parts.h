// What the programs of the checks' tests share.
#pragma once

#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

// Branches on `condition` at the caller's line, and fails the job unless it holds.
#define EXPECT(condition)                                           \
  do {                                                              \
    if (!(condition)) {                                             \
      fprintf(stderr, "%s:%d: wrong result\n", __FILE__, __LINE__); \
      MPI_Abort(WORLD, 3);                                          \
    }                                                               \
  } while (0)

// Branches on `value` at the caller's line, whatever it is.
#define USE(value)                \
  do {                            \
    if ((value) == 12345) ++uses; \
  } while (0)

enum { kLarge = 100000 };  // Ints: past the eager limit and the ring.

// Room for a few numbers of any type.
typedef union {
  int ints[4];
  double reals[2];
} Anything;

static int rank;
static int size;
static int peer;  // The next rank.
static int bug;
static volatile int uses;

static inline int* Fresh(int count) { return malloc(count * sizeof(int)); }

// Holds start, start + 1, ...
static inline int* Filled(int count, int start) {
  int* numbers = Fresh(count);
  for (int i = 0; i < count; ++i) numbers[i] = start + i;
  return numbers;
}

static inline MPI_Win Expose(int* memory, int count) {
  MPI_Win window;
  MPI_Win_create(memory, count * (MPI_Aint)sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &window);
  return window;
}

static inline MPI_Datatype EverySecond(int count) {
  MPI_Datatype type;
  MPI_Type_vector(count, 1, 2, MPI_INT, &type);
  MPI_Type_commit(&type);
  return type;
}

static inline MPI_Group Only(int member) {
  MPI_Group world;
  MPI_Group group;
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 1, &member, &group);
  MPI_Group_free(&world);
  return group;
}

static inline void ReadPlace(int argc, char** argv) {
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  peer = (rank + 1) % size;
  bug = argc > 1 && strcmp(argv[1], "bug") == 0;
}

static inline void Start(int argc, char** argv) {
  MPI_Init(NULL, NULL);
  ReadPlace(argc, argv);
}

static inline void StartAt(int thread_level, int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(NULL, NULL, thread_level, &provided);
  ReadPlace(argc, argv);
}

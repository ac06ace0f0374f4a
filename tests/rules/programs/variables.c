// Buffers and the variables that hold them. Nothing is written, so one job bears all the bugs.

#include <complex.h>
#include <stddef.h>

#include "tests/checker/case.h"

struct Particle {
  double mass;
  int id;
  struct Particle* neighbor;
};

struct Header {
  int count;
  double scale;
};

double weights[8];
double spare[8];

static void Give(const void* buffer, int count, MPI_Datatype type) {
  char packed[512];
  int position = 0;
  MPI_Type_commit(&type);
  MPI_Pack(buffer, count, type, packed, sizeof packed, &position, WORLD);
}

static __attribute__((noinline)) void Overruns(void) {
  int row[4] = {0};
  static float grid[3][4];
  Give(row, bug ? 6 : 4, MPI_INT);             // [variable-overrun error]
  Give(&weights[1], bug ? 8 : 7, MPI_DOUBLE);  // [variable-overrun error]
  Give(grid[1], bug ? 9 : 8, MPI_FLOAT);       // [variable-overrun error]
  MPI_Datatype column;
  MPI_Type_vector(3, 1, 4, MPI_FLOAT, &column);
  Give(&grid[bug][3], 1, column);  // [variable-overrun error]
  MPI_Type_free(&column);
  MPI_Win window = Expose(row, bug ? 5 : 4);  // [window-overrun error]
  MPI_Win_free(&window);
}

static void Types(void) {
  double heights[4] = {0};
  long total = 0;
  double* energy = calloc(2, sizeof *energy);
  long* sizes = calloc(1, sizeof *sizes);
  struct Header header = {0};
  Give(heights, 4, bug ? MPI_INT : MPI_DOUBLE);           // [variable-type error]
  Give(&total, 1, bug ? MPI_INT : MPI_LONG_LONG);         // [variable-type error]
  Give(bug ? (void*)&energy : energy, 1, MPI_DOUBLE);     // [variable-type error]
  Give(bug ? (void*)&sizes : sizes, 1, MPI_LONG);         // [variable-type warning]
  Give(energy, 2, bug ? MPI_FLOAT : MPI_DOUBLE);          // [variable-type warning]
  Give(heights, bug ? 4 : 32, MPI_CHAR);                  // [variable-type warning]
  Give(&header, bug ? 2 : 1, MPI_INT);                    // [variable-type error]
  Give(&header, bug ? 4 : 16, bug ? MPI_INT : MPI_BYTE);  // [variable-type warning]
  free(energy);
  free(sizes);
}

static void Structs(void) {
  static struct Particle particles[3];
  const int lengths[2] = {1, 1};
  const MPI_Aint offsets[2] = {offsetof(struct Particle, mass), offsetof(struct Particle, id)};
  const MPI_Datatype members[2] = {MPI_DOUBLE, MPI_INT};
  MPI_Datatype tight;
  MPI_Datatype whole;
  MPI_Type_create_struct(2, lengths, offsets, members, &tight);
  MPI_Type_create_resized(tight, 0, sizeof particles[0], &whole);
  Give(particles, 1, tight);
  Give(particles, 3, bug ? tight : whole);  // [variable-type error]
  Give(particles, bug ? 4 : 3, whole);      // [variable-overrun error]
  MPI_Type_free(&tight);
  MPI_Type_free(&whole);
}

static void SeveralVariables(void) {
  double low = 0;
  int steps = 0;
  const int lengths[2] = {1, 1};
  const MPI_Aint offsets[2] = {0, (MPI_Aint)&steps - (MPI_Aint)&low};
  const MPI_Datatype members[2] = {MPI_DOUBLE, MPI_INT};
  MPI_Datatype both;
  MPI_Type_create_struct(2, lengths, offsets, members, &both);
  Give(&low, 1, both);
  MPI_Type_free(&both);
}

static void Legal(void) {
  static _Alignas(double) unsigned char arena[64];
  static max_align_t aligned[2];
  union {
    int ints[4];
    double reals[2];
  } word = {{0}};
  struct {
    double x, y;
  } points[2] = {{0}};
  struct {
    double value;
    int index;
  } best = {0};
  struct {
    unsigned low : 4, high : 28;
  } bits = {0};
  enum { kSolid, kLiquid } phase = kLiquid;
  double complex wave[2] = {0};
  int varying[size + 2];
  int* address = varying;
  memset(varying, 0, sizeof varying);
  Give(arena + 8, 7, MPI_DOUBLE);
  Give(aligned, 4, MPI_FLOAT);
  Give(&word, 2, MPI_DOUBLE);
  Give(points, 4, MPI_DOUBLE);
  Give(points, 2, MPI_C_DOUBLE_COMPLEX);
  Give(wave, 4, MPI_DOUBLE);
  Give(&best, 1, MPI_DOUBLE_INT);
  Give(&bits, 1, MPI_UNSIGNED);
  Give(&phase, 1, MPI_INT);
  Give(varying, size + 2, MPI_INT);
  Give((void*)&address, 1, MPI_AINT);
  Give(weights + 8, 0, MPI_INT);
}

// The arrays of these blocks may share their bytes.
static void SharedSlots(int turn) {
  if (turn == 0) {
    int few[16] = {0};
    Give(few, 16, MPI_INT);
  } else {
    double many[32] = {0};
    Give(many, 32, MPI_DOUBLE);
  }
}

static void Run(void) {
  Overruns();
  Types();
  Structs();
  SeveralVariables();
  Legal();
  for (int turn = 0; turn <= size; ++turn) SharedSlots(turn);
}

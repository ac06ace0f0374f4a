// What the timed operations share. They are plain MPI, so that every library builds them.
#pragma once

#include <mpi.h>

enum { kBurst = 64, kSides = 4 };

typedef struct {
  const char* name;
  void (*run)(long steps);
  void (*check)(void);    // Null if `run` checks, or moves no data.
  int room;               // Messages that a buffer holds, if it takes more than one for each rank.
  void (*prepare)(void);  // Before each batch, and not timed.
} Operation;

// Each ends with a null name.
extern const Operation kMessages[], kCollectives[], kWindows[], kObjects[];

extern int rank;
extern int size;
extern int peer;   // The next rank.
extern int count;  // Of the doubles in one message.
extern double* out;
extern double* in;  // The window's memory, if there is one. A batch finds it zeroed.
extern double* fetched;
extern long steps_done;
extern MPI_Win window;
extern MPI_Aint peer_base;  // Of its part of the window.
extern int unit;            // Displacements for each double.

void Require(int holds);
// What `sender` has at `index` of `out` in this batch. Sums of these are exact.
double Value(int sender, long index);
void RequireValues(const double* data, int sender, long first, long length, long stride);
// Committed.
MPI_Datatype EveryOther(void);

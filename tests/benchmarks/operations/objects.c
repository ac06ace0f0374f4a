// Making communicators, windows and datatypes, and using files.

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "operation.h"

#define WORLD MPI_COMM_WORLD

// A library may put off work until the first use.
static void UseAndFree(MPI_Comm comm) {
  MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_MIN, comm);
  MPI_Comm_free(&comm);
}

static void CheckLeast(void) { RequireValues(in, 0, 0, 1, 1); }

static void Duplicate(long steps) {
  for (long step = 0; step < steps; ++step) {
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    UseAndFree(comm);
  }
}

static void Split(long steps) {
  for (long step = 0; step < steps; ++step) {
    MPI_Comm comm;
    MPI_Comm_split(WORLD, 0, -rank, &comm);
    UseAndFree(comm);
  }
}

static void FenceAndFree(MPI_Win win) {
  MPI_Win_fence(0, win);
  MPI_Put(out, 1, MPI_DOUBLE, peer, 0, 1, MPI_DOUBLE, win);
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
}

static void CreateWindow(long steps) {
  for (long step = 0; step < steps; ++step) {
    MPI_Win win;
    MPI_Win_create(in, count * (MPI_Aint)sizeof(double), 1, MPI_INFO_NULL, WORLD, &win);
    FenceAndFree(win);
  }
}

static void CheckPut(void) { RequireValues(in, peer, 0, 1, 1); }

static void AllocateWindow(long steps) {
  for (long step = 0; step < steps; ++step) {
    MPI_Win win;
    double* memory = NULL;
    MPI_Win_allocate(count * (MPI_Aint)sizeof(double), 1, MPI_INFO_NULL, WORLD, &memory, &win);
    FenceAndFree(win);
  }
}

static void MakeType(long steps) {
  for (long step = 0; step < steps; ++step) {
    MPI_Datatype type = EveryOther();
    MPI_Sendrecv(out, 1, type, peer, 0, in, 1, type, peer, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
  }
}

static void CheckStrided(void) { RequireValues(in, peer, 0, count, 2); }

static MPI_File file;

// Each rank sees every size-th block of that many doubles.
static void OpenFile(int block) {
  int owner = getpid();
  char name[512];
  const char* folder = getenv("TMPDIR");
  MPI_Bcast(&owner, 1, MPI_INT, 0, WORLD);
  snprintf(name, sizeof name, "%s/operations-%d", folder != NULL ? folder : "/tmp", owner);
  MPI_File_open(WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  MPI_Datatype tile;
  MPI_Type_vector(count / block, block, block * size, MPI_DOUBLE, &tile);
  MPI_Type_commit(&tile);
  MPI_File_set_view(file, (MPI_Offset)sizeof(double) * rank * block, MPI_DOUBLE, tile, "native",
                    MPI_INFO_NULL);
  MPI_Type_free(&tile);
}

static void ReadAll(long steps) {
  for (long step = 0; step < steps; ++step)
    MPI_File_read_at_all(file, 0, in, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static void WriteAll(long steps) {
  for (long step = 0; step < steps; ++step)
    MPI_File_write_at_all(file, 0, out, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static void OpenInterleaved(void) { OpenFile(8); }
static void OpenWhole(void) { OpenFile(count); }

static void OpenAndWrite(void) {
  OpenInterleaved();
  WriteAll(1);
}

static void CheckRead(void) {
  RequireValues(in, rank, 0, count, 1);
  MPI_File_close(&file);
}

static void CheckWritten(void) {
  ReadAll(1);
  CheckRead();
}

const Operation kObjects[] = {
    {"comm-dup", Duplicate, CheckLeast, 0, NULL},
    {"comm-split", Split, CheckLeast, 0, NULL},
    {"win-create", CreateWindow, CheckPut, 0, NULL},
    {"win-allocate", AllocateWindow, NULL, 0, NULL},
    {"type-vector", MakeType, CheckStrided, 0, NULL},
    {"write-interleaved", WriteAll, CheckWritten, 0, OpenInterleaved},
    {"read-interleaved", ReadAll, CheckRead, 0, OpenAndWrite},
    {"write-whole", WriteAll, CheckWritten, 0, OpenWhole},
    {NULL, NULL, NULL, 0, NULL},
};

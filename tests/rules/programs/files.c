// Three ranks' accesses to one file, a phase after another.

#include "tests/checker/case.h"

#ifndef FOLDER
#define FOLDER "."
#endif

static MPI_File file;
static int values[4];

static void Separate(void) {
  MPI_File_sync(file);
  MPI_Barrier(WORLD);
  MPI_File_sync(file);
}

static void OverlappingViews(void) {
  MPI_Datatype type;
  MPI_Type_vector(2, 2, 6, MPI_INT, &type);
  MPI_Type_commit(&type);
  MPI_File_set_view(file, (MPI_Offset)rank * (bug ? 4 : 8), MPI_INT, type, "native", MPI_INFO_NULL);
  MPI_File_write_all(file, values, 4, MPI_INT, IGNORE);  // [file-conflict warning]
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_Type_free(&type);
}

static void OneSync(void) {
  if (rank == 1) MPI_File_write_at(file, 0, values, 4, MPI_INT, IGNORE);
  if (!bug) MPI_File_sync(file);
  MPI_Barrier(WORLD);
  MPI_File_sync(file);
  if (rank == 2) MPI_File_read_at(file, 3, values, 1, MPI_INT, IGNORE);  // [file-conflict warning]
}

static void NoBarrier(void) {
  if (rank == 2) MPI_File_read_at(file, 0, values, 4, MPI_INT, IGNORE);
  MPI_File_sync(file);
  if (!bug) MPI_Barrier(WORLD);
  MPI_File_sync(file);
  if (rank == 0) MPI_File_write_at(file, 0, values, 1, MPI_INT, IGNORE);  // [file-conflict warning]
}

static void Harmless(void) {
  MPI_File_read_at_all(file, 0, values, 4, MPI_INT, IGNORE);
  MPI_File_write_at(file, 4 + rank, values, 1, MPI_INT, IGNORE);
  MPI_File_read_at(file, 4 + rank, values, 1, MPI_INT, IGNORE);
  Separate();
  MPI_File_write_shared(file, values, 2, MPI_INT, IGNORE);
  Separate();
  MPI_File_set_atomicity(file, 1);
  MPI_File_write_at(file, 0, values, 4, MPI_INT, IGNORE);
}

static void Run(void) {
  MPI_File_open(WORLD, FOLDER "/conflicts",
                MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  OverlappingViews();
  Separate();
  OneSync();
  Separate();
  NoBarrier();
  Separate();
  Harmless();
  MPI_File_close(&file);
}

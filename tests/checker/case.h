// The frame of a checker case: a program for two ranks unless it says otherwise, which defines Run.
// With the argument "bug" it commits its bug; without, it is the corrected twin.
#pragma once

#include "tests/checker/case_parts.h"

static void Run(void);

int main(int argc, char** argv) {
  Start(argc, argv);
  Run();
  MPI_Finalize();
  return 0;
}

// The frame of a program with several scenarios. Its first argument names one. With "bug" as the
// second it commits that scenario's bug; without, it is the corrected twin.
#pragma once

#include "tests/checker/case_parts.h"

typedef struct {
  const char* name;
  void (*run)(void);
} Scenario;

static char** arguments;  // Those after the first two.

// The list ends with an empty one.
static inline int RunScenario(const Scenario* scenario, int argc, char** argv) {
  while (scenario->name != NULL && strcmp(scenario->name, argv[1]) != 0) ++scenario;
  if (scenario->name == NULL) return 2;
  arguments = argv + (argc > 2 ? 3 : 2);
  StartAt(MPI_THREAD_SERIALIZED, argc - 1, argv + 1);
  scenario->run();
  MPI_Finalize();
  return 0;
}

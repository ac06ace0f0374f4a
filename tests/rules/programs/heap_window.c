// Windows that reach past their heap blocks.

#include "tests/checker/case.h"

static void Run(void) {
  int* cells = Filled(100, 0);
  MPI_Win window = Expose(cells, bug ? 101 : 100);  // [window-overrun error]
  MPI_Win_free(&window);
  MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
  MPI_Win_attach(window, cells + 50, bug ? 400 : 200);  // [window-overrun error]
  MPI_Win_detach(window, cells + 50);
  MPI_Win_free(&window);
  free(cells);
}

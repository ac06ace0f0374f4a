// A correct program of one thread, for which the checks load a window themselves when they can.
#include <sys/mman.h>

#include "tests/checker/case_parts.h"

int main(int argc, char** argv) {
  StartAt(MPI_THREAD_SINGLE, argc, argv);
  const int page = (int)sysconf(_SC_PAGESIZE);
  for (int pages = 1; pages <= 4; ++pages) {
    const size_t bytes = (size_t)pages * page;
    char* arena = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MPI_Win window = Expose((int*)arena, (int)(bytes / sizeof(int)));
    MPI_Win_fence(0, window);
    mprotect(arena + bytes - page, page, PROT_NONE);
    MPI_Barrier(WORLD);
    MPI_Win_fence(0, window);
    mprotect(arena + bytes - page, page, PROT_READ | PROT_WRITE);
    MPI_Win_fence(0, window);
    MPI_Put(&size, 1, MPI_INT, peer, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    EXPECT(*(int*)arena == size);
    munmap(arena, bytes);
  }
  return MPI_Finalize();
}

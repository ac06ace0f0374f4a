// What the Fortran modules of MPICH and Open MPI have besides the functions of the API table.
// generator/spellings.py gives these their many names.

#include <mpi.h>

namespace {

void Answer(int bytes, int* size, int* ierror) {
  *size = bytes;
  if (ierror != nullptr) *ierror = MPI_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): for the linker's script.
#pragma GCC visibility push(default)
extern "C" {

int limpid_handles_are_equal(const int* a, const int* b) { return *a == *b ? 1 : 0; }
int limpid_handles_differ(const int* a, const int* b) { return *a != *b ? 1 : 0; }

void limpid_sizeof_1(void* /*x*/, int* size, int* ierror) { Answer(1, size, ierror); }
void limpid_sizeof_2(void* /*x*/, int* size, int* ierror) { Answer(2, size, ierror); }
void limpid_sizeof_4(void* /*x*/, int* size, int* ierror) { Answer(4, size, ierror); }
void limpid_sizeof_8(void* /*x*/, int* size, int* ierror) { Answer(8, size, ierror); }
void limpid_sizeof_16(void* /*x*/, int* size, int* ierror) { Answer(16, size, ierror); }
void limpid_sizeof_32(void* /*x*/, int* size, int* ierror) { Answer(32, size, ierror); }
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

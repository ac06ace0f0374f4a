#include "mpi/front/predefined_callbacks.h"

#include <mpi.h>

namespace limpid::front {

void NoConversion() {}

}  // namespace limpid::front

// NOLINTBEGIN(readability-identifier-naming): Fortran's names.
#pragma GCC visibility push(default)
extern "C" {

void mpi_null_copy_fn_(void* /*owner*/, int* /*key*/, void* /*state*/, void* /*value*/,
                       void* /*copy*/, int* flag, int* ierror) {
  *flag = 0;
  *ierror = MPI_SUCCESS;
}

void mpi_null_delete_fn_(void* /*owner*/, int* /*key*/, void* /*value*/, void* /*state*/,
                         int* ierror) {
  *ierror = MPI_SUCCESS;
}

void mpi_dup_fn_(void* /*owner*/, int* /*key*/, void* /*state*/, const int* value, int* copy,
                 int* flag, int* ierror) {
  *copy = *value;
  *flag = 1;
  *ierror = MPI_SUCCESS;
}

void mpi_comm_dup_fn_(void* /*owner*/, int* /*key*/, void* /*state*/, const MPI_Aint* value,
                      MPI_Aint* copy, int* flag, int* ierror) {
  *copy = *value;
  *flag = 1;
  *ierror = MPI_SUCCESS;
}

[[gnu::alias("mpi_comm_dup_fn_")]] decltype(mpi_comm_dup_fn_) mpi_type_dup_fn_, mpi_win_dup_fn_;
[[gnu::alias("mpi_null_copy_fn_")]] decltype(mpi_null_copy_fn_) mpi_comm_null_copy_fn_,
    mpi_type_null_copy_fn_, mpi_win_null_copy_fn_;
[[gnu::alias("mpi_null_delete_fn_")]] decltype(mpi_null_delete_fn_) mpi_comm_null_delete_fn_,
    mpi_type_null_delete_fn_, mpi_win_null_delete_fn_;
[[gnu::alias("mpi_conversion_fn_null_")]] void mpi_conversion_fn_null_c_();
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

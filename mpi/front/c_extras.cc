// What MPICH's and Open MPI's C libraries have besides the functions of the API table.

#include <cstdio>
#include <cstring>

#include "mpi/front/entry.h"

namespace limpid::front {
namespace {

// Their headers for C++ name these in every program, but only their removed C++ bindings call them.
void RefuseCxxBindings() {
  const Entry entry(c_dialect, "the namespace MPI", __builtin_return_address(0),
                    __builtin_frame_address(0));
  std::fputs(
      "limpid: this program uses MPI's C++ bindings, which MPI 3.0 removed and Limpid lacks\n",
      stderr);
  core::Abort(MPI_COMM_WORLD, 1);
}

}  // namespace
}  // namespace limpid::front

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): other libraries' names.
#pragma GCC visibility push(default)
extern "C" {

int MPIR_Dup_fn(limpid::front::Word /*owner*/, int /*key*/, void* /*state*/, void* value,
                void* copy, int* flag) {
  *static_cast<void**>(copy) = value;
  *flag = 1;
  return MPI_SUCCESS;
}

int OMPI_C_MPI_NULL_COPY_FN(void* /*owner*/, int /*key*/, void* /*state*/, void* /*value*/,
                            void* /*copy*/, int* flag) {
  *flag = 0;
  return MPI_SUCCESS;
}

int OMPI_C_MPI_NULL_DELETE_FN(void* /*owner*/, int /*key*/, void* /*value*/, void* /*state*/) {
  return MPI_SUCCESS;
}

[[gnu::alias("MPIR_Dup_fn")]] decltype(MPIR_Dup_fn) OMPI_C_MPI_DUP_FN, OMPI_C_MPI_COMM_DUP_FN,
    OMPI_C_MPI_TYPE_DUP_FN, OMPI_C_MPI_WIN_DUP_FN;
[[gnu::alias(
    "OMPI_C_MPI_NULL_COPY_FN")]] decltype(OMPI_C_MPI_NULL_COPY_FN) OMPI_C_MPI_COMM_NULL_COPY_FN,
    OMPI_C_MPI_TYPE_NULL_COPY_FN, OMPI_C_MPI_WIN_NULL_COPY_FN;
[[gnu::alias("OMPI_C_MPI_NULL_DELETE_FN")]] decltype(OMPI_C_MPI_NULL_DELETE_FN)
    OMPI_C_MPI_COMM_NULL_DELETE_FN,
    OMPI_C_MPI_TYPE_NULL_DELETE_FN, OMPI_C_MPI_WIN_NULL_DELETE_FN;

// Limpid cannot use the memory of a GPU.
int MPIX_Query_cuda_support() { return 0; }
[[gnu::alias("MPIX_Query_cuda_support")]] int MPIX_Query_hip_support(), MPIX_Query_rocm_support(),
    MPIX_Query_ze_support();

int MPIX_GPU_query_support(int /*kind*/, int* is_supported) {
  *is_supported = 0;
  return MPI_SUCCESS;
}

void ompi_mpi_cxx_op_intercept() { limpid::front::RefuseCxxBindings(); }
[[gnu::alias("ompi_mpi_cxx_op_intercept")]] void ompi_op_set_cxx_callback(), _ZN3MPI3Win4FreeEv(),
    _ZN3MPI4CommC2Ev(), _ZN3MPI8Datatype4FreeEv();
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

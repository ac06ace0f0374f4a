#include "mpi/front/entry.h"

#include <utility>

#include "mpi/front/predefined_callbacks.h"

namespace limpid::front {

Entry::Entry(const Dialect& its_dialect, const char* function, const void* return_address,
             const void* frame)
    : dialect(its_dialect), outer_(std::exchange(foreign::current, &call_)) {
  call_.site = {function, return_address, frame};
  call_.is_fortran = dialect.is_fortran;
  call_.extents = dialect.extents;
}

void Entry::Describe(std::initializer_list<foreign::Argument> arguments, int*& ierror) const {
  if (!dialect.has_optional_ierror || !foreign::IsDefined(WordOf(ierror)) || ierror != nullptr)
    foreign::DescribeArguments(arguments, ierror);
}

foreign::Argument Entry::StatusArgument(const char* name, const void* statuses, Word count) const {
  const bool is_ignored = InIfDefined(ValueClass::kIgnored, WordOf(statuses)) == 0;
  return {name, statuses, sizeof(int), is_ignored ? 0 : count * dialect.status.length};
}

int Entry::Result(int code) const {
  return code == MPI_SUCCESS ? code
                             : static_cast<int>(dialect[ValueClass::kErrorCode].FromCore(code));
}

void Entry::Result(int code, int* ierror) const {
  if (ierror != nullptr) *ierror = Result(code);
}

bool Entry::IsNullCallback(const void* function) {
  return function == nullptr || function == reinterpret_cast<const void*>(&NoConversion);
}

int Entry::Peers(Word comm) const {
  auto* const handle = As<MPI_Comm>(In(ValueClass::kComm, comm));
  int is_inter = 0;
  int size = 0;
  if (core::Comm_test_inter(handle, &is_inter) == MPI_SUCCESS)
    (is_inter != 0 ? core::Comm_remote_size : core::Comm_size)(handle, &size);
  return size;
}

int Entry::Neighbors(Word comm, Side side) const {
  auto* const handle = As<MPI_Comm>(In(ValueClass::kComm, comm));
  int topology = MPI_UNDEFINED;
  int count = 0;
  int other = 0;
  core::Topo_test(handle, &topology);
  if (topology == MPI_CART) core::Cartdim_get(handle, &count);
  if (topology == MPI_GRAPH) {
    core::Comm_rank(handle, &other);
    core::Graph_neighbors_count(handle, other, &count);
  }
  if (topology == MPI_DIST_GRAPH) {
    int is_weighted = 0;
    core::Dist_graph_neighbors_count(handle, &count, &other, &is_weighted);
    if (side == Side::kSending) count = other;
  }
  return topology == MPI_CART ? 2 * count : count;
}

bool Entry::IsRoot(int root, Word comm) const {
  int rank = MPI_UNDEFINED;
  return core::Comm_rank(As<MPI_Comm>(In(ValueClass::kComm, comm)), &rank) == MPI_SUCCESS &&
         rank == root;
}

bool Entry::IsInPlace(const void* buffer) const {
  return In(ValueClass::kBuffer, WordOf(buffer)) == WordOf(MPI_IN_PLACE);
}

}  // namespace limpid::front

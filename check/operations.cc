// The standard defines each operation only for some groups of types. These are the pairs outside
// them that Limpid can compute, and so does not refuse.

#include <algorithm>

#include "diag/debug/reporter.h"
#include "mpi/coll/op.h"
#include "mpi/datatype/datatype.h"
#include "mpi/events/calls.h"

namespace limpid::check {
namespace {

using namespace mpi;

bool IsDefinedFor(OpCode code, const Datatype& basic) {
  const auto is_among = [handle = HandleOf(basic)](std::initializer_list<MPI_Datatype> types) {
    return std::ranges::count(types, handle) != 0;
  };
  if (is_among({MPI_CHAR, MPI_WCHAR})) return false;
  const bool is_logical = code == OpCode::kLand || code == OpCode::kLor || code == OpCode::kLxor;
  return !is_logical || (basic.contents.combiner != MPI_COMBINER_F90_INTEGER &&
                         !is_among({MPI_INTEGER, MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4,
                                    MPI_INTEGER8, MPI_INTEGER16, MPI_AINT, MPI_OFFSET, MPI_COUNT}));
}

void OnOperation(const Op& op, const Datatype& basic) {
  if (IsDefinedFor(op.code, basic)) return;
  Report({Kind::kUndefinedOperation,
          Cat("the standard does not define ", op.name, " for ", basic.Describe()),
          {{"called", Here()}}});
}

[[gnu::constructor]] void Subscribe() { events::operation_chosen.Subscribe(OnOperation); }

}  // namespace
}  // namespace limpid::check

#include "mpi/front/arrays.h"

namespace limpid::front {

Array::Array(Entry& entry, const Descriptor* user)
    : address_(As<void*>(entry.InIfDefined(ValueClass::kBuffer, WordOf(user->base)))) {
  section_.rank = 0;
  // An array that matters only at the root need not be allocated elsewhere.
  if (user->rank == 0 || !foreign::IsDefined(WordOf(user->base)) || user->base == nullptr) return;
  section_.base = address_;
  section_.run = static_cast<MPI_Count>(user->element_size);
  for (const auto& [spans, lower, upper] : std::span(user->dimensions).first(user->rank)) {
    const MPI_Count count = upper - lower + 1;
    const MPI_Count stride = spans * user->span;
    if (count <= 0) {  // It is empty, or of assumed size.
      section_.rank = 0;
      return;
    }
    if (section_.rank == 0 && stride == section_.run) {
      section_.run *= count;
    } else if (count != 1) {
      section_.dimensions[section_.rank++] = {count, stride};
    }
  }
  if (has_gaps()) entry.Add(section_);
}

int RequireNoGaps(Entry& entry, const Descriptor* user) {
  const Array array(entry, user);
  if (!array.has_gaps()) return MPI_SUCCESS;
  return foreign::Fail(MPI_ERR_BUFFER,
                       "this memory must be contiguous, but is an array section with gaps");
}

}  // namespace limpid::front

// NOLINTBEGIN(readability-identifier-naming): Fortran's names.
#pragma GCC visibility push(default)
extern "C" void mpi_sizeof_(const limpid::front::Descriptor* variable, int* size, int* ierror) {
  *size = static_cast<int>(variable->element_size);
  if (ierror != nullptr) *ierror = MPI_SUCCESS;
}

// The compiler must assume that it reads and writes the variable.
extern "C" void mpi_f_sync_reg_(void* /*variable*/) {}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

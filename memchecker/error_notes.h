#pragma once

#include "base/bytes.h"
#include "diag/finding.h"

// What a rank adds to Valgrind's errors when mpiexec --memcheck reads them.
namespace limpid::memchecker {

bool TakesNotes();

// A repeat is left out. The library lock must be held.
void WriteNoteOnce(const ErrorNote& note);
void WriteNote(const ErrorNote& note);

enum class Need : uint8_t { kAddressable, kDefined };

// Has Valgrind report that `bytes` do not meet the need, as an error of the current call.
void ReportUnmet(Need need, ConstBytes bytes, const char* doubt = "");

// Has Valgrind say where the block at `address` was freed, as part of `finding`.
void ShowWhereFreed(Address address, const Finding& finding);

// For the name of a block, to which an access is a finding of `kind` with `cause` as a step.
int64_t NumberOfBlockNote(Kind kind, const Finding::Step& cause);

}  // namespace limpid::memchecker

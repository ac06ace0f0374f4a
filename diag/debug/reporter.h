#pragma once

#include <string>

#include "base/event.h"
#include "diag/debug/current_stack.h"
#include "diag/finding.h"

// A rank's findings. They go to Limpid's launcher if that started the job, also before MPI_Init and
// after MPI_Finalize; otherwise errors are printed here.
namespace limpid {

// Whether the launcher gathers the findings into one report.
bool IsGathered();

Site SiteOf(StackId own_stack);
inline Site Here() { return SiteOf(CurrentStack()); }

// "MPI_Isend".
const std::string& CallOf(StackId stack);

// Repeats of one kind with the same stacks are only counted. Returns whether it was the first.
bool Report(const Finding& finding);
void SendRepeatCounts();

// No finding of this kind holds, on any rank, before or after.
void Excuse(Kind kind);

// Puts `what` into the report's list of what was not checked, with the call that it concerns.
void NoteUnchecked(std::string what, StackId cause = 0);

// For the first of each error, unless the launcher gathers it; with --stop-at-finding, for the
// first of all. A handler sets the flag if it has stopped the rank for a debugger.
inline constinit Event<Kind, bool&> error_was_shown;

}  // namespace limpid

#pragma once

#include "diag/call_site.h"
#include "diag/finding.h"
#include "job/job.h"

namespace limpid::memchecker {

// Between these two calls, findings go to Limpid's launcher if that started the job. Otherwise
// errors are printed here.
void StartReporting(Job& job);
void StopReporting();

// Whether the launcher gathers the findings into one report, with Valgrind's errors if any.
bool IsGathered();

Site SiteOf(const CallSite& call);
inline Site Here() { return SiteOf(current_call); }

// Repeats of one kind at the same calls are only counted. Under a Valgrind of the user's own, an
// error also counts as one of Valgrind's, so that --error-exitcode sees it.
void Report(const Finding& finding);

}  // namespace limpid::memchecker

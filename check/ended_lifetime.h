#pragma once

#include "diag/debug/reporter.h"
#include "memchecker/error_notes.h"
#include "memchecker/lifetime.h"
#include "memchecker/shadow.h"

namespace limpid::check {

// Reports a finding about memory that was freed, with the place of that.
inline void ReportFreed(const memchecker::Lifetime& lifetime, Finding finding) {
  finding.summary += " was freed";
  if (const StackId freeing = lifetime.FreeingCall())
    finding.steps.push_back({"freed", SiteOf(freeing)});
  if (Report(finding) && memchecker::Tracking())
    memchecker::ShowWhereFreed(lifetime.address(), finding);
}

}  // namespace limpid::check

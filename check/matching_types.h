#pragma once

#include "check/signature.h"
#include "diag/finding.h"

namespace limpid::check {

// Reports two signatures that do not match. Each step gets its signature as its detail.
void ReportMismatch(const Signature& a, Finding::Step a_step, const Signature& b,
                    Finding::Step b_step);

}  // namespace limpid::check

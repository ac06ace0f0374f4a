#pragma once

#include "base/function_ref.h"
#include "diag/finding.h"
#include "memchecker/shadow.h"

namespace limpid::memchecker {

// Describes memory that is no-access on purpose, so that an access becomes a finding of `kind` with
// the step `cause`. Under a Valgrind of the user's own it is "a `name`". `shortest_run` is 0 unless
// the memory has gaps, which stay the program's.
Description DescribeGuard(ConstBytes span, size_t shortest_run, Kind kind,
                          const Finding::Step& cause, FunctionRef<std::string()> name);

}  // namespace limpid::memchecker

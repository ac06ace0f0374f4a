#pragma once

#include <string>

#include "tools/report/entry.h"

namespace limpid::tools {

// SVG for a page: the ranks of a deadlock on a circle, with an arrow from each to those that it
// waits for.
std::string DrawWaits(const Entry& entry);

}  // namespace limpid::tools

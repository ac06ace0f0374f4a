#pragma once

#include <string_view>
#include <vector>

#include "tools/report/report.h"

namespace limpid::tools {

// The errors in one rank's XML from Valgrind, in MPI's terms and without the library's frames. The
// text may break off anywhere. `notes` are that rank's, and add the other ranks' part.
std::vector<Entry> ReadValgrindErrors(std::string_view xml, int rank,
                                      const std::vector<Entry>& notes);

// The kind of a pseudo-entry whose second step says where a buffer of a finding was freed.
inline constexpr std::string_view kWhereFreed = "where-freed";

}  // namespace limpid::tools

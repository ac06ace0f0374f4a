#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/call_site.h"

namespace limpid::memchecker {

// A bug of the user's that Valgrind cannot see by itself.
struct Finding {
  struct Step {
    std::string_view role;  // "posted", "noticed"
    CallSite site;
  };

  std::string_view kind;  // A stable name, such as "buffer-changed".
  std::string summary;
  std::vector<Step> steps;
  std::string_view advice;
};

void SetReportingRank(int rank);

// Prints the finding, unless one of its kind was already printed for the same calls. Under
// Valgrind it also counts as an error of Valgrind's, so that --error-exitcode sees it.
void Report(const Finding& finding);

}  // namespace limpid::memchecker

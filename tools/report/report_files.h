#pragma once

#include <string>
#include <vector>

#include "tools/report/report.h"

namespace limpid::tools {

// The files that a report goes to, each in the form that its name gives.
class ReportFiles {
 public:
  // Throws a Failure for a name of no form. Without a `source_root`, that is the nearest folder
  // from the working directory up that has .git, or else the working directory.
  ReportFiles(std::vector<std::string> paths, const std::string& source_root);

  // Replaces each file atomically. A device or a pipe gets only a report that `is_last`. Returns
  // the causes of failures.
  std::vector<std::string> Write(const Report& report, bool is_last) const;

  const std::vector<std::string>& paths() const { return paths_; }

 private:
  const std::vector<std::string> paths_;
  std::string source_root_;
};

// Replaces %p, %h, %e, %t, %r, %q{NAME} and %%, so that many jobs can be given one name.
std::string ExpandReportName(std::string_view name, std::string_view program);

}  // namespace limpid::tools

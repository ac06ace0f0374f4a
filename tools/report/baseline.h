#pragma once

#include <map>
#include <string>

#include "tools/report/report.h"

namespace limpid::tools {

// The findings of an earlier report, which do not count as new.
class Baseline {
 public:
  Baseline() = default;
  explicit Baseline(const Report& earlier);

  // Moves what it has from the report's entries to its known ones, and lists what it has in vain.
  // Each of its findings excuses one, so a copy of an old bug is new.
  void Apply(Report& report) const;

 private:
  bool has_stacks_ = true;
  std::multimap<std::string, std::string> descriptions_;  // By fingerprint.
};

}  // namespace limpid::tools

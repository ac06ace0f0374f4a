#pragma once

#include <string>
#include <vector>

#include "tools/report/report.h"

namespace limpid::tools {

// Findings that the user does not want to see. Each line of a file is "KIND FILE" or
// "KIND FILE:LINE", where * in the kind or the file stands for any text.
class IgnoreList {
 public:
  // Throws a Failure that names a bad line.
  void Read(const std::string& path);

  // Whether a rule names the entry's kind and the place of one of its steps.
  bool Covers(const Entry& entry) const;

 private:
  struct Rule {
    std::string kind;
    std::string file;
    int line;  // 0 for any.
  };

  std::vector<Rule> rules_;
};

}  // namespace limpid::tools

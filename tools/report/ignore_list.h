#pragma once

#include <string>
#include <vector>

#include "tools/report/entry.h"

namespace limpid::tools {

// Findings that the user does not want to see. Each line of a file is a kind and a place, in both
// of which * stands for any text. The place FILE or FILE:LINE is that of a step's own call;
// file=FILE, file=FILE:LINE, function=NAME and module=FILE are those of any frame.
class IgnoreList {
 public:
  // Throws a Failure that names a bad line.
  void Read(const std::string& path);

  bool Covers(const Entry& entry);

  // "ignore.txt:3: RULE" for each that has covered nothing.
  std::vector<std::string> Unused() const;

 private:
  struct Rule {
    bool Covers(const Entry& entry) const;
    bool Names(const StackFrame& frame) const;

    std::string text;
    std::string kind;
    std::string place;
    int line = 0;  // 0 for any.
    bool is_used = false;
  };

  std::vector<Rule> rules_;
};

}  // namespace limpid::tools

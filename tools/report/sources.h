#pragma once

#include <map>
#include <string>
#include <vector>

namespace limpid::tools {

// The user's source files, for quoting.
class Sources {
 public:
  // Empty if the line cannot be read. Control characters become spaces, and long lines are cut.
  std::string Line(const std::string& file, int line);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace limpid::tools

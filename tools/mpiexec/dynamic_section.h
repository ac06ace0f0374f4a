#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace limpid::tools {

// What an ELF file asks of the dynamic loader. It is empty for any other file.
struct DynamicSection {
  explicit DynamicSection(const std::string& path);

  // The file that the RPATH makes the loader take for `library`. Empty if there is none.
  std::string FindOnRpath(std::string_view library) const;

  std::vector<std::string> needed;
  std::vector<std::string> rpath;  // Empty if a RUNPATH overrides it.
};

}  // namespace limpid::tools

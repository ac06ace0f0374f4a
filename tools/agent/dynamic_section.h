#pragma once

#include <string>
#include <vector>

namespace limpid::tools {

// What an ELF file asks of the dynamic loader. It is empty for any other file.
struct DynamicSection {
  explicit DynamicSection(const std::string& path);

  std::vector<std::string> needed;
  bool has_rpath = false;  // False if a RUNPATH overrides it.
};

// Whether a library defines functions of MPI, as a profiling tool does.
bool DefinesMpiFunctions(const std::string& path);

}  // namespace limpid::tools

#include "tools/common/installation.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>

#include "base/error.h"

namespace limpid::tools {

std::string InstallPrefix() {
  std::array<char, PATH_MAX> path{};
  const ssize_t length = readlink("/proc/self/exe", path.data(), path.size());
  if (length <= 0) FailWithErrno("find this program through /proc/self/exe");
  const std::string_view program(path.data(), length);
  const std::string_view bin = program.substr(0, program.rfind('/'));
  return std::string(bin.substr(0, bin.rfind('/')));
}

std::string LibraryDirectory(std::string_view name) {
  return Cat(InstallPrefix(), "/lib/limpid/", name);
}

// Beside other MPIs, the tools have names such as mpicc.limpid.
std::string_view ToolName() {
  const std::string_view name = program_invocation_short_name;
  return name.substr(0, name.rfind(".limpid"));
}

int RunTool(int (*tool)(int, char**), int argc, char** argv) {
  try {
    return tool(argc, argv);
  } catch (const std::exception& error) {
    PrintDiagnostic(Cat(ToolName(), ": ", error.what(), "\n"));
    return 2;
  }
}

}  // namespace limpid::tools

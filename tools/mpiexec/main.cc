#include <unistd.h>

#include "base/error.h"
#include "tools/agent/agent.h"
#include "tools/common/installation.h"
#include "tools/mpiexec/orders/exploration.h"
#include "tools/mpiexec/supervisor.h"

namespace limpid::tools {
namespace {

int Main(int argc, char** argv) {
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  if (!arguments.empty() && arguments[0] == "--agent")
    return RunAgent(std::span(arguments).subspan(1));
  const Options options = Options::Parse(arguments);
  if (!options.text_to_print.empty()) return WriteAll(STDOUT_FILENO, options.text_to_print) ? 0 : 1;
  if (!options.remark.empty())
    PrintDiagnostic(Cat(ToolName(), ": ", Printable(options.remark), "\n"));
  if (options.explored_orders != 0) return Explore(options);
  Supervisor supervisor(options);
  return supervisor.Finish(supervisor.Run());
}

}  // namespace
}  // namespace limpid::tools

int main(int argc, char** argv) { return limpid::tools::RunTool(limpid::tools::Main, argc, argv); }

#include <unistd.h>

#include "base/error.h"
#include "tools/common/installation.h"
#include "tools/mpiexec/supervisor.h"

namespace limpid::tools {
namespace {

int Main(int argc, char** argv) {
  const Options options = Options::Parse(std::vector<std::string_view>(argv + 1, argv + argc));
  if (!options.text_to_print.empty()) return WriteAll(STDOUT_FILENO, options.text_to_print) ? 0 : 1;
  try {
    const Plan plan(options);
    return Supervisor(options, plan).Run();
  } catch (const CannotRun& refusal) {
    PrintDiagnostic(Cat(ToolName(), ": ", refusal.cause, "\n"));
    return refusal.status;
  }
}

}  // namespace
}  // namespace limpid::tools

int main(int argc, char** argv) { return limpid::tools::RunTool(limpid::tools::Main, argc, argv); }

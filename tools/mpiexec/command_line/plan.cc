#include "tools/mpiexec/command_line/plan.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "base/error.h"
#include "job/launch_protocol.h"
#include "tools/common/environment.h"
#include "tools/common/installation.h"
#include "tools/common/words.h"

namespace limpid::tools {
namespace {

// These describe the host that has them, so each rank keeps those of its own.
constexpr auto kOfTheHost = std::to_array<std::string_view>(
    {"HOSTNAME", "DISPLAY", "SSH_", "XDG_RUNTIME_DIR", "XDG_SESSION_", "SLURMD_", "SLURM_STEP",
     "SLURM_NODEID", "SLURM_PROCID", "SLURM_LOCALID", "SLURM_CPUS_ON_NODE", "SLURM_TOPOLOGY_",
     "PBS_NODENUM", "PBS_TASKNUM", "PBS_VNODENUM", "SGE_JOB_SPOOL_DIR", "CUDA_VISIBLE_DEVICES",
     "ROCR_VISIBLE_DEVICES"});

// Valgrind's profilers are better served by the optimized library.
bool RunsMemcheck(const Program& program) {
  bool memcheck = false;
  for (const std::string_view word : AllWords(program.command)) {
    const std::string_view name = word.substr(word.rfind('/') + 1);
    if (name == "valgrind" || name == "valgrind.bin") memcheck = true;
    if (memcheck && word.starts_with("--tool=")) return word == "--tool=memcheck";
  }
  return memcheck;
}

// The ranks get the values, not the files, which they may not find from their working directory.
void ExportParameters(const Parameters& parameters, Environment& environment) {
  for (const ParameterSpec& spec : AllParameters()) {
    const std::string variable = Cat(Parameters::kEnvironmentPrefix, spec.name);
    if (spec.id == Parameter::kParameterFiles) {
      environment.Set(variable, "");
    } else if (!parameters.IsDefault(spec.id)) {
      environment.Set(variable, parameters.Text(spec.id));
    }
  }
}

bool WatchesFragments(const Options& options, const Parameters& parameters) {
  const auto logs = [&](Parameter verbosity) { return parameters.Size(verbosity) != 0; };
  return options.stops_at_finding || !options.trace_file.empty() ||
         !parameters.IsDefault(Parameter::kChaosSeed) ||
         parameters.IsTrue(Parameter::kChaosReplay) || logs(Parameter::kBtlVerbose) ||
         logs(Parameter::kOscVerbose) || logs(Parameter::kPmlVerbose);
}

void Export(const std::string& assignment, Environment& environment) {
  if (assignment.find('=') != std::string::npos) {
    environment.Assign(assignment);
  } else if (const char* value = std::getenv(assignment.c_str())) {
    environment.Set(assignment, value);
  } else {
    PrintDiagnostic(Cat(ToolName(), ": warning: -x ", assignment, ": there is no such variable\n"));
  }
}

std::string Absolute(const std::string& directory) {
  if (directory.starts_with('/')) return directory;
  std::array<char, PATH_MAX> current{};
  if (getcwd(current.data(), current.size()) == nullptr) return directory;
  return directory.empty() ? current.data() : Cat(current.data(), "/", directory);
}

}  // namespace

Plan::Plan(const Options& options, const Parameters& parameters, bool has_other_hosts,
           const Plan* parent) {
  const bool has_own_valgrind = std::ranges::any_of(options.programs, RunsMemcheck);
  order.seeks_races = options.races;
  order.adds_valgrind = options.memcheck || options.races;
  order.uses_valgrind = order.adds_valgrind || has_own_valgrind;
  order.memcheck_ranks = options.memcheck_ranks;
  order.valgrind_options = options.valgrind_options;
  order.is_debug = parent != nullptr ? parent->order.is_debug
                                     : options.check || order.uses_valgrind ||
                                           WatchesFragments(options, parameters);
  order.abi = options.abi;
  order.binding = options.binding;
  order.is_spawned = options.is_spawned;
  order.input_rank = options.is_spawned ? -1 : options.input_rank;
  gathers = parent != nullptr ? parent->gathers
                              : order.adds_valgrind || (options.check && !has_own_valgrind);
  steers = !options.order.empty();
  if (steers && (!gathers || options.races))
    Fail("--explore and --order need --memcheck, or --check without valgrind");
  if (options.memcheck && options.races)
    Fail("--memcheck and --races are two tools of Valgrind's; run the job once with each");
  if (order.adds_valgrind && options.programs[0].command[0] == "valgrind") {
    Fail(options.races ? "--races" : "--memcheck",
         " starts Valgrind itself; give its options with --valgrind");
  }
  if (!order.adds_valgrind && !options.valgrind_options.empty())
    Fail("--valgrind needs --memcheck or --races");
  if (!gathers && (!options.report_files.empty() || !options.ignore_files.empty() ||
                   options.warnings_fail || !options.baseline.empty() || options.max_errors != 0)) {
    Fail(
        "--report, --ignore, --baseline, --max-errors and --fail-on-warnings need --memcheck, "
        "--races, or "
        "--check without valgrind");
  }
  Environment common;
  if (options.passed_variables) common.KeepOnly(Split(*options.passed_variables, ','));
  if (!options.search_path.empty()) common.Prepend("PATH", options.search_path, ":");
  common.ForgetLaunchers();
  for (const std::string_view prefix : kOfTheHost) common.UnsetAll(prefix);
  ExportParameters(parameters, common);
  // Those hosts are all this one.
  if (options.starter == Starter::kFork && parameters.IsDefault(Parameter::kTcpInclude) &&
      parameters.IsDefault(Parameter::kTcpExclude))
    common.Set(Cat(Parameters::kEnvironmentPrefix, "btl_tcp_if_include"), "lo");
  if (!options.trace_file.empty()) common.Set(launch::kTraces, "1");
  if (options.stops_at_finding) {
    common.Set(
        launch::kStopsAtFinding,
        (options.prefix.empty() ? InstallPrefix() : options.prefix) + "/share/limpid/gdb.py");
    common.Append("VALGRIND_OPTS", "--vgdb=yes --vgdb-error=1", " ");
  }
  if (gathers) common.Set(launch::kGathersFindings, "1");
  if (steers) common.Set(launch::kOrder, options.order);
  if (has_other_hosts) common.Set(launch::kHasOtherHosts, "1");
  for (const Program& program : options.programs) {
    Environment environment = common;
    for (const std::string& assignment : program.exports) Export(assignment, environment);
    if (!program.directory.empty()) environment.Set("PWD", Absolute(program.directory));
    order.programs.push_back({program.command, environment.Entries(), Absolute(program.directory)});
  }
}

}  // namespace limpid::tools

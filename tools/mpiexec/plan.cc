#include "tools/mpiexec/plan.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/launch_protocol.h"
#include "tools/common/installation.h"
#include "tools/mpiexec/dynamic_section.h"

namespace limpid::tools {
namespace {

// The command's words, and the words inside them: `env`, `time` or `sh -c` may come first.
std::vector<std::string_view> AllWords(const std::vector<std::string>& command) {
  std::vector<std::string_view> words;
  for (const std::string& word : command) {
    words.emplace_back(word);
    if (word.find(' ') == std::string::npos) continue;
    for (const std::string_view inner : Split(word, ' ')) words.push_back(inner);
  }
  return words;
}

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

void Preload(const std::string& library, Environment& environment) {
  if (library.find_first_of(" :") != std::string::npos) {
    Fail("the program's RPATH makes it necessary to preload ", library,
         ", but the loader cannot preload a path with a space or a colon");
  }
  environment.Append("LD_PRELOAD", library, ":");
}

// An RPATH beats LD_LIBRARY_PATH, but not a preloaded library of the same name. Profiling tools
// that the program links ahead of MPI must stay ahead.
void OverrideRpath(const std::string& executable, const std::string& library,
                   Environment& environment) {
  const DynamicSection program(executable);
  if (program.FindOnRpath(kLibraryName).empty()) return;
  bool uses_mpi = false;
  for (const std::string& name : program.needed) {
    if (name == kLibraryName) {
      uses_mpi = true;
      break;
    }
    const std::string path = program.FindOnRpath(name);
    if (std::ranges::count(DynamicSection(path).needed, kLibraryName) != 0) {
      Preload(path, environment);
      uses_mpi = true;
    }
  }
  if (uses_mpi) Preload(library, environment);
}

void SelectLibrary(bool debug, const Program& program, Environment& environment) {
  const std::string directory = BuildDirectory(debug ? "debug" : "optimized");
  const std::string library = Cat(directory, "/", kLibraryName);
  if (access(library.c_str(), R_OK) != 0) FailWithErrno(Cat("read ", library));
  if (directory.find_first_of(":;") != std::string::npos) {
    Fail("the loader cannot search ", directory, ": install Limpid where the path has no : or ;");
  }
  environment.Prepend("LD_LIBRARY_PATH", directory, ":");
  environment.Unset(launch::kWantedBuild);
  if (debug) environment.Set(launch::kWantedBuild, "debug");
  for (const std::string_view word : AllWords(program.command)) {
    OverrideRpath(environment.FindProgram(word), library, environment);
  }
}

// The ranks get the values, not the files, which they may not find from their working directory.
void ExportParameters(const Parameters& parameters, Environment& environment) {
  environment.UnsetAll(Parameters::kEnvironmentPrefix);
  for (const ParameterSpec& spec : AllParameters()) {
    const std::string variable = Cat(Parameters::kEnvironmentPrefix, spec.name);
    if (spec.id == Parameter::kParameterFiles) {
      environment.Set(variable, "");
    } else if (!parameters.IsDefault(spec.id)) {
      environment.Set(variable, parameters.Text(spec.id));
    }
  }
}

void Export(const std::string& assignment, Environment& environment) {
  const size_t equals = assignment.find('=');
  if (equals != std::string::npos) {
    environment.Set(assignment.substr(0, equals), assignment.substr(equals + 1));
  } else if (!environment.Has(assignment)) {
    PrintDiagnostic(Cat(ToolName(), ": warning: -x ", assignment, ": there is no such variable\n"));
  }
}

std::string Executable(const std::string& name, const Environment& environment) {
  std::string path = environment.FindProgram(name);
  if (!path.empty()) return path;
  if (access(name.c_str(), F_OK) == 0)
    throw CannotRun{Cat("'", name, "' is not an executable file"), 126};
  throw CannotRun{Cat("cannot find the program '", name, "'"), 127};
}

// Whether the program only starts the real one.
bool IsWrapper(const std::string& executable) {
  const std::string_view name = std::string_view(executable).substr(executable.rfind('/') + 1);
  std::array<char, 2> start{};
  const Descriptor file(open(executable.c_str(), O_RDONLY | O_CLOEXEC));
  return name == "sh" || name == "bash" || name == "env" ||
         (read(file.get(), start.data(), start.size()) == 2 && start == std::array{'#', '!'});
}

void PutUnderValgrind(const Options& options, Plan::Entry& entry) {
  const std::string valgrind = entry.environment.FindProgram("valgrind");
  if (valgrind.empty()) {
    throw CannotRun{
        "--memcheck needs Valgrind, which is not on PATH; install it (apt install valgrind), or "
        "use --check",
        127};
  }
  std::vector<std::string> command{valgrind,
                                   "-q",
                                   "--xml=yes",
                                   "--child-silent-after-fork=yes",
                                   "--track-origins=yes",
                                   "--error-limit=no",
                                   "--leak-check=full",
                                   "--show-leak-kinds=definite"};
  if (IsWrapper(entry.executable)) command.emplace_back("--trace-children=yes");
  command.insert(command.end(), options.valgrind_options.begin(), options.valgrind_options.end());
  command.push_back(entry.executable);
  command.insert(command.end(), entry.command.begin() + 1, entry.command.end());
  entry.executable = valgrind;
  entry.command = std::move(command);
  entry.writes_xml = true;
}

}  // namespace

Plan::Plan(const Options& options, const Plan* parent) {
  const bool has_own_valgrind = std::ranges::any_of(options.programs, RunsMemcheck);
  uses_memcheck = options.memcheck || has_own_valgrind;
  is_debug = options.check || uses_memcheck;
  gathers = options.memcheck || (options.check && !has_own_valgrind);
  if (parent != nullptr) {
    is_debug = parent->is_debug;
    gathers = parent->gathers;
  }
  if (options.memcheck && options.programs[0].command[0] == "valgrind") {
    Fail("--memcheck starts Valgrind itself; give its options with --valgrind");
  }
  if (!options.memcheck && !options.valgrind_options.empty()) Fail("--valgrind needs --memcheck");
  if (!gathers &&
      (!options.report_files.empty() || !options.ignore_files.empty() || options.warnings_fail)) {
    Fail("--report, --ignore and --fail-on-warnings need --memcheck, or --check without valgrind");
  }
  Environment common;
  ExportParameters(Parameters(options.parameters), common);
  common.Unset(launch::kParentPort);
  common.Unset(launch::kGathersFindings);
  if (gathers) common.Set(launch::kGathersFindings, "1");
  for (const Program& program : options.programs) {
    Environment environment = common;
    for (const std::string& assignment : program.exports) Export(assignment, environment);
    SelectLibrary(is_debug, program, environment);
    // Valgrind runs one thread at a time, and by default lets a spinning one starve the helper. Its
    // default stack traces may end before they reach the user's frames.
    if (uses_memcheck)
      environment.Prepend("VALGRIND_OPTS", "--fair-sched=try --num-callers=40", " ");
    entries.push_back({program.ranks, Executable(program.command[0], environment), program.command,
                       environment, program.directory});
    if (options.memcheck) PutUnderValgrind(options, entries.back());
    ranks += program.ranks;
  }
}

}  // namespace limpid::tools

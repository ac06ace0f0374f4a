#include "tools/mpiexec/options.h"

#include <array>

#include "base/build.h"
#include "base/error.h"
#include "base/launch_protocol.h"

namespace limpid::tools {
namespace {

constexpr std::string_view kUsage =
    R"(usage: mpiexec [OPTION]... PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM [ARGUMENT]...]...

Runs an MPI job on this host. If PROGRAM is valgrind, the job gets the debug library.

  -n, -np N          start N ranks of the program (default 1)
  -x NAME[=VALUE]    set an environment variable; before the first program, for all of them
  --memcheck         check the job, with every rank under Valgrind, and print one report
  --check            check what can be checked without Valgrind
  --valgrind OPTION  with --memcheck, pass an option to Valgrind
  --report FILE      also write the report to FILE.json, FILE.sarif or FILE.html
  --ignore FILE      leave out the findings that FILE lists, as KIND FILE[:LINE]
  --fail-on-warnings
  --mca NAME VALUE   set a run-time parameter; limpid-info lists them
  --tune FILE        read run-time parameters from FILE
  --help, --version

Standard input goes to rank 0. The exit status is that of the first rank to fail, or else 1 if
a check found an error. SIGQUIT makes a checked job print what each rank waits for.
)";

constexpr auto kOptionNames = std::to_array<std::string_view>(
    {"-n", "-np", "-x", "--check", "--memcheck", "--valgrind", "--report", "--ignore",
     "--fail-on-warnings", "--mca", "--tune", "--help", "--version"});

class Parser {
 public:
  explicit Parser(std::span<const std::string_view> arguments) : rest_(arguments) {}

  Options Parse() {
    int ranks = 0;
    do {
      Program& program = options_.programs.emplace_back();
      program.exports = options_.programs.front().exports;
      while (!rest_.empty() && rest_[0].starts_with('-') && ParseOption(program)) {
        if (!options_.text_to_print.empty()) return options_;
      }
      if (is_spawned_) return OfSpawnRequest();
      while (!rest_.empty() && rest_[0] != ":") program.command.emplace_back(Next());
      if (program.command.empty()) Fail("no program to run; see --help");
      ranks += program.ranks;
      if (ranks > Options::kMaxRanks) Fail("a job may have at most ", Options::kMaxRanks, " ranks");
    } while (!rest_.empty() && Next() == ":");
    return options_;
  }

 private:
  // For a rank that has no launcher of ours to ask.
  Options OfSpawnRequest() const {
    const char* request = std::getenv(launch::kSpawnRequest);
    if (request == nullptr) Fail("--spawned is only for MPI_Comm_spawn");
    const Options options = options_.Spawning(SpawnRequest::Decode(PmiMessage(request)));
    unsetenv(launch::kSpawnRequest);
    return options;
  }

  std::string_view Next() {
    const std::string_view word = rest_[0];
    rest_ = rest_.subspan(1);
    return word;
  }

  std::string Value(std::string_view option, std::string_view what) {
    if (rest_.empty()) Fail(option, " needs ", what);
    return std::string(Next());
  }

  // Returns false after "--". As in Open MPI, each option takes one dash or two.
  bool ParseOption(Program& program) {
    const std::string_view option = Next();
    if (option == "--") return false;
    const std::string_view name = option.substr(option.starts_with("--") ? 2 : 1);
    if (name == "n" || name == "np") {
      const std::string value = Value(option, "a number of ranks");
      const int64_t ranks = ParseInteger(value).value_or(0);
      if (ranks < 1 || ranks > Options::kMaxRanks) {
        Fail(option, " needs a number of ranks from 1 to ", Options::kMaxRanks, ", not '", value,
             "'");
      }
      program.ranks = static_cast<int>(ranks);
    } else if (name == "x") {
      const std::string& value = program.exports.emplace_back(Value(option, "NAME or NAME=VALUE"));
      if (value.empty() || value[0] == '=')
        Fail(option, " needs NAME or NAME=VALUE, not '", value, "'");
    } else if (name == "mca") {
      options_.parameters.push_back(
          {Value(option, "a name and a value"), Value(option, "a name and a value")});
    } else if (name == "tune") {
      options_.parameters.push_back({"mca_base_param_files", Value(option, "a file")});
    } else if (name == "spawned") {
      is_spawned_ = true;
    } else if (name == "check") {
      options_.check = true;
    } else if (name == "memcheck") {
      options_.memcheck = true;
    } else if (name == "valgrind") {
      options_.valgrind_options.push_back(Value(option, "an option of Valgrind's"));
    } else if (name == "report") {
      options_.report_files.push_back(Value(option, "a file"));
    } else if (name == "ignore") {
      options_.ignore_files.push_back(Value(option, "a file"));
    } else if (name == "fail-on-warnings") {
      options_.warnings_fail = true;
    } else if (name == "help" || name == "h") {
      options_.text_to_print = kUsage;
    } else if (name == "version" || name == "V") {
      options_.text_to_print = Cat("mpiexec (Limpid) ", kVersion, "\n");
    } else if (name != "oversubscribe" && name != "allow-run-as-root") {  // Both always hold.
      Fail("unknown option '", option, "'; the nearest is '", Nearest(option, kOptionNames), "'");
    }
    return true;
  }

  std::span<const std::string_view> rest_;
  Options options_;
  bool is_spawned_ = false;
};

}  // namespace

Options Options::Spawning(const SpawnRequest& request) const {
  Options options = *this;
  options.programs.clear();
  int64_t ranks = 0;
  for (const SpawnRequest::Program& wanted : request.programs) {
    Program& program = options.programs.emplace_back(
        Program{wanted.ranks, programs.front().exports, wanted.command, wanted.directory});
    program.exports.insert(program.exports.end(), wanted.exports.begin(), wanted.exports.end());
    ranks += wanted.ranks;
  }
  if (ranks > kMaxRanks) Fail("a job may have at most ", kMaxRanks, " ranks");
  return options;
}

Options Options::Parse(std::span<const std::string_view> arguments) {
  return Parser(arguments).Parse();
}

}  // namespace limpid::tools

#include "tools/mpiexec/command_line/options.h"

#include <algorithm>
#include <array>
#include <climits>

#include "base/build.h"
#include "base/error.h"
#include "diag/choices.h"
#include "tools/common/installation.h"
#include "tools/mpiexec/command_line/parser.h"

namespace limpid::tools {
namespace {

constexpr std::string_view kUsage =
    R"(usage: mpiexec [OPTION]... PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM [ARGUMENT]...]...

Runs an MPI job: on the hosts that are named, on those of a scheduler's job, or here.
Most options of Open MPI's and MPICH's mpiexec work too.
A program that was built with MPICH or Open MPI runs on Limpid unchanged.
If PROGRAM is valgrind, the job gets the debug library.

For one program; before the first, also for those after it:
  -n, -np N              start N ranks (default: one a slot; for several programs, 1 each)
  --host A:SLOTS,B,...   the hosts; also -H and -hosts
  --hostfile FILE        read them from FILE; also -machinefile and -f
  --wdir DIRECTORY       the working directory
  -x NAME[=VALUE]        set an environment variable; also -env NAME VALUE and -genv NAME VALUE

Checking:
  --memcheck             check the job, with every rank under Valgrind, and print one report
  --memcheck-ranks LIST  the same with only those ranks, such as 0,4-7; the others get --check
    --races                check it under Limpid's own Valgrind tool, which sees loads, stores and threads
  --check                check what can be checked without Valgrind
  --valgrind OPTION      with --memcheck or --races, pass an option to Valgrind
  --report FILE          keep the report in FILE.json, .sarif, .html or .xml; %p is the process id
  --ignore FILE          leave out the findings that FILE lists, as KIND FILE[:LINE]
  --baseline FILE        count only the findings that this earlier JSON report lacks
  --max-errors N         end the job once it has N errors
  --source-root FOLDER   what SARIF's paths are relative to (default: the git checkout here)
  --explore N            run the job up to N times, with wildcards and locks in other orders
  --order ORDER          run it in an order that --explore has named
  --fail-on-warnings

With the debug library:
  --stop-at-finding      at its first error, a rank waits for gdb
  --chaos SEED           make the network as bad as MPI allows
  --simulate SEED        the same with one rank at a time, so that the seed replays the run
  --trace FILE           record the fragments, for limpid-trace or Perfetto

Placing, where RESOURCE is hwthread, core, l1cache, l2cache, l3cache, numa or socket:
  -ppn N                 N slots on each host; also -N
  --map-by HOW[:PE=N]    slot, node, RESOURCE or ppr:N:RESOURCE; with N cores for each rank
  --bind-to RESOURCE     or none, which is the default unless PE is given
  --rankfile FILE        a host and cores for each rank
  --report-bindings, --display-map, --display-allocation
  --launcher HOW         start agents by ssh, slurm, sge, pbs, lsf, flux or fork, even here
  --prefix DIRECTORY     where Limpid is installed on the other hosts

Others:
  --abi NAME             mpich or openmpi, for a program that loads MPI late, such as Python
  --tag-output           put the rank before each line
  --output-filename DIR  also write each rank's output to DIR/rank.N.stdout and .stderr
  --stdin RANK           which rank reads standard input, or none
  --app FILE             read the programs from FILE, one a line
  --timeout SECONDS      end the job after that time, with the status 124
  --mca NAME VALUE       set a run-time parameter; limpid-info lists them
  --tune FILE            read run-time parameters from FILE
  --help, --version

The exit status is that of the first rank to fail, or else 1 if
a check found an error. SIGQUIT prints the stacks of the ranks. The options in
LIMPID_MPIEXEC_FLAGS come before those of the command line.
)";

}  // namespace

std::string Parser::Assignment(bool is_two_words) {
  const std::string name = Value(is_two_words ? "a name and a value" : "NAME or NAME=VALUE");
  if (name.empty() || name[0] == '=')
    Fail(option_, " needs the name of a variable, not '", name, "'");
  return is_two_words && name.find('=') == std::string::npos
             ? name + "=" + Value("a name and a value")
             : name;
}

void Parser::ExportToAll() {
  const std::string assignment = Assignment(true);
  for (Program& one : options_.programs) one.exports.push_back(assignment);
}

void Parser::ChooseMemcheckRanks() {
  const std::string list = Value("a list of ranks");
  std::vector<int>& ranks = options_.memcheck_ranks;
  ranks = ParseNumberList(list, Options::kMaxRanks).value_or(std::vector<int>());
  if (ranks.empty()) Fail(option_, " needs a list of ranks such as 0,4-7, not '", list, "'");
  std::ranges::sort(ranks);
  options_.memcheck = true;
}

void Parser::ChooseSeed() {
  const std::string seed = Value("a seed");
  if (ParseInteger(seed).value_or(-1) < 0)
    Fail(option_, " needs a number as its seed, not '", seed, "'");
  options_.parameters.push_back({"chaos_seed", seed});
}

void Parser::ChooseAbi() {
  options_.abi = Lowercase(Value("mpich or openmpi"));
  if (std::ranges::count(kForeignAbis, options_.abi) == 0)
    Fail(option_, " needs mpich or openmpi, not '", options_.abi, "'");
}

// If it stays in the command that replays an order, --order overrides it.
void Parser::Explore() {
  options_.explored_orders = Number("a number of runs", INT_MAX);
  std::vector<std::string>& words = options_.words_to_replay;
  const std::array own{option_, Cat(options_.explored_orders)};
  const auto place = std::ranges::search(words, own);
  words.erase(place.begin(), place.end());
}

Parser::Table Parser::OwnOptions() {
  return {
      {"-n -np -c", [this] { program().ranks = Number("a number of ranks", Options::kMaxRanks); }},
      {"--wdir -wd", [this] { program().directory = Value("a directory"); }},
      {"-x", [this] { program().exports.push_back(Assignment(false)); }},
      {"-env", [this] { program().exports.push_back(Assignment(true)); }},
      {"-genv", [this] { ExportToAll(); }},
      {"--memcheck", [this] { options_.memcheck = true; }},
      {"--races", [this] { options_.races = true; }},
      {"--memcheck-ranks", [this] { ChooseMemcheckRanks(); }},
      {"--baseline", [this] { options_.baseline = Value("a file"); }},
      {"--source-root", [this] { options_.source_root = Value("a folder"); }},
      {"--max-errors", [this] { options_.max_errors = Number("a number of errors", INT_MAX); }},
      {"--explore", [this] { Explore(); }},
      {"--order", [this] { options_.order = Choices::Parse(Value("an order")).Text(); }},
      {"--check", [this] { options_.check = true; }},
      {"--valgrind",
       [this] { options_.valgrind_options.push_back(Value("an option of Valgrind's")); }},
      {"--report", [this] { options_.report_files.push_back(Value("a file")); }},
      {"--ignore", [this] { options_.ignore_files.push_back(Value("a file")); }},
      {"--stop-at-finding", [this] { options_.stops_at_finding = true; }},
      {"--trace", [this] { options_.trace_file = Value("a file"); }},
      {"--chaos", [this] { ChooseSeed(); }},
      {"--simulate",
       [this] {
         ChooseSeed();
         options_.parameters.push_back({"chaos_replay", "true"});
       }},
      {"--fail-on-warnings", [this] { options_.warnings_fail = true; }},
      {"--abi", [this] { ChooseAbi(); }},
      {"--tag-output", [this] { options_.output_tag = kOpenMpiTag; }},
      {"--output-filename", [this] { options_.output_directory = Value("a directory"); }},
      {"--timeout", [this] { options_.timeout = Number("a number of seconds", INT_MAX); }},
      {"--mca",
       [this] {
         const std::string name = Value("a name and a value");
         SetParameter(name, Value("a name and a value"));
       }},
      {"--tune",
       [this] { options_.parameters.push_back({"mca_base_param_files", Value("a file")}); }},
      {"--help -h", [this] { options_.text_to_print = kUsage; }},
      {"--version -V",
       [this] { options_.text_to_print = Cat("mpiexec (Limpid) ", kVersion, "\n"); }},
      {"--spawned", [this] { options_.is_spawned = true; }},
  };
}

Options Options::Spawning(const SpawnRequest& request) const {
  Options options = *this;
  options.rank_file.clear();
  options.refuses_oversubscription = false;
  options.is_spawned = true;
  options.programs.clear();
  for (const SpawnRequest::Program& wanted : request.programs) {
    Program& program = options.programs.emplace_back(
        Program{wanted.ranks, programs.front().exports, wanted.command, wanted.directory, {}});
    if (!wanted.hosts.empty()) program.hosts = ParseHosts(wanted.hosts);
    program.exports.insert(program.exports.end(), wanted.exports.begin(), wanted.exports.end());
  }
  return options;
}

Options Options::Parse(std::span<const std::string_view> arguments) {
  return Parser(arguments).Parse();
}

}  // namespace limpid::tools

#include "tools/mpiexec/command_line/options.h"

#include <algorithm>
#include <array>
#include <climits>
#include <functional>

#include "base/build.h"
#include "base/error.h"
#include "diag/choices.h"
#include "job/launch_protocol.h"
#include "tools/agent/binder.h"
#include "tools/common/installation.h"
#include "tools/common/words.h"

namespace limpid::tools {
namespace {

constexpr std::string_view kUsage =
    R"(usage: mpiexec [OPTION]... PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM [ARGUMENT]...]...

Runs an MPI job: on the hosts that are named, on those of a Slurm, Grid Engine or PBS job, or here.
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
  --map-by HOW[:PE=N]    slot, node, RESOURCE or ppr:N:node; with N cores for each rank
  --bind-to RESOURCE     or none, which is the default unless PE is given
  --report-bindings, --display-map, --display-allocation
  --launcher HOW         start agents by ssh, slurm, sge, pbs or fork, even on this host
  --prefix DIRECTORY     where Limpid is installed on the other hosts

Others:
  --abi NAME             mpich or openmpi, for a program that loads MPI late, such as Python
  --tag-output           put the rank before each line
  --output-filename DIR  also write each rank's output to DIR/rank.N.stdout and .stderr
  --timeout SECONDS      end the job after that time, with the status 124
  --mca NAME VALUE       set a run-time parameter; limpid-info lists them
  --tune FILE            read run-time parameters from FILE
  --help, --version

Standard input goes to rank 0. The exit status is that of the first rank to fail, or else 1 if
a check found an error. SIGQUIT prints the stacks of the ranks. The options in
LIMPID_MPIEXEC_FLAGS come before those of the command line.
)";

constexpr std::pair<std::string_view, Starter> kStarters[] = {{"ssh", Starter::kSsh},
                                                              {"slurm", Starter::kSlurm},
                                                              {"sge", Starter::kGridEngine},
                                                              {"pbs", Starter::kPbs},
                                                              {"fork", Starter::kFork}};

class Parser {
 public:
  explicit Parser(std::span<const std::string_view> arguments)
      : rest_(arguments), all_(arguments.begin(), arguments.end()) {}

  Options Parse() {
    do {
      const Program first = options_.programs.empty() ? Program() : options_.programs.front();
      options_.programs.push_back({0, first.exports, {}, first.directory, {}});
      if (options_.programs.size() == 1) ParseExtraFlags();
      while (!rest_.empty() && rest_[0].starts_with('-') && ParseOption()) {
        if (!options_.text_to_print.empty()) return options_;
      }
      if (options_.is_spawned) return OfSpawnRequest();
      while (!rest_.empty() && rest_[0] != ":") program().command.emplace_back(Next());
      if (program().command.empty()) Fail("no program to run; see --help");
    } while (!rest_.empty() && Next() == ":");
    options_.words_to_replay.assign(all_.begin(), all_.end());
    if (options_.explored_orders != 0 && !options_.order.empty()) options_.explored_orders = 0;
    BindingPolicy& binding = options_.binding;
    if (!chose_binding_ && chose_width_) binding.bind_to = "Core";
    if (binding.spread_over == binding.bind_to) binding.spread_over.clear();
    return options_;
  }

 private:
  struct Option {
    std::string_view names;
    std::function<void()> apply;
  };

  Program& program() { return options_.programs.back(); }

  void ParseExtraFlags() {
    const char* flags = std::getenv(launch::kExtraFlags);
    if (flags == nullptr || std::ranges::count(rest_, "--spawned") != 0) return;
    try {
      const std::vector<std::string> words = ShellWords(flags);
      const std::vector<std::string_view> views(words.begin(), words.end());
      const std::span command_line = std::exchange(rest_, views);
      while (!rest_.empty()) {
        if (const std::string_view word = rest_[0]; !word.starts_with('-') || !ParseOption())
          Fail("'", word, "' is no option");
      }
      rest_ = command_line;
    } catch (const Failure& failure) {
      Fail("in ", launch::kExtraFlags, ": ", failure.what());
    }
  }

  void Explore() {
    const char* const word = option_.data();
    options_.explored_orders = Number("a number of runs", INT_MAX);
    const auto place =
        std::ranges::find(all_, word, [](std::string_view each) { return each.data(); });
    if (place != all_.end()) all_.erase(place, place + 2);
  }

  void ChooseMemcheckRanks() {
    const std::string list = Value("a list of ranks");
    std::vector<int>& ranks = options_.memcheck_ranks;
    ranks = ParseNumberList(list, Options::kMaxRanks).value_or(std::vector<int>());
    if (ranks.empty()) Fail(option_, " needs a list of ranks such as 0,4-7, not '", list, "'");
    std::ranges::sort(ranks);
    options_.memcheck = true;
  }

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

  std::string Value(std::string_view what) {
    if (rest_.empty()) Fail(option_, " needs ", what);
    return std::string(Next());
  }

  int Number(std::string_view text, std::string_view what, int most) const {
    const int64_t number = ParseInteger(text).value_or(0);
    if (number < 1 || number > most)
      Fail(option_, " needs ", what, " from 1 to ", most, ", not '", text, "'");
    return static_cast<int>(number);
  }
  int Number(std::string_view what, int most) { return Number(Value(what), what, most); }

  std::string Assignment(bool is_two_words) {
    const std::string name = Value(is_two_words ? "a name and a value" : "NAME or NAME=VALUE");
    if (name.empty() || name[0] == '=')
      Fail(option_, " needs the name of a variable, not '", name, "'");
    return is_two_words && name.find('=') == std::string::npos
               ? name + "=" + Value("a name and a value")
               : name;
  }

  void ExportToAll() {
    const std::string assignment = Assignment(true);
    for (Program& one : options_.programs) one.exports.push_back(assignment);
  }

  std::string Resource(std::string_view word) const {
    std::string type = Binder::TypeNamed(word);
    if (type.empty()) Fail(option_, " does not know '", word, "'; see --help");
    return type;
  }

  void MapBy() {
    const std::string value = Lowercase(Value("a policy"));
    const std::vector<std::string_view> all = Split(value, ':');
    std::span words(all);
    if (words.empty()) Fail(option_, " needs a policy");
    if (words[0] == "ppr") {
      if (words.size() < 3 || words[2] != "node")
        Fail(option_,
             " takes only ppr:N:node; to spread ranks over sockets, use -ppn with --map-by socket");
      options_.ranks_per_host = Number(words[1], "a number of ranks", Options::kMaxRanksOnHost);
      words = words.subspan(2);
    } else if (words[0] == "node") {
      options_.maps_by_host = true;
    } else if (words[0] != "slot") {
      options_.binding.spread_over = Resource(words[0]);
    }
    for (const std::string_view word : words.subspan(1)) {
      if (word == "oversubscribe") continue;
      if (!word.starts_with("pe=")) Fail(option_, " does not know '", word, "'; see --help");
      options_.binding.width = Number(word.substr(3), "a PE", Options::kMaxRanksOnHost);
      chose_width_ = true;
    }
  }

  void BindTo() {
    const std::string value = Lowercase(Value("a resource, or none"));
    const std::string_view word =
        std::string_view(value).substr(0, value.find(":overload-allowed"));
    options_.binding.bind_to = word == "none" ? "" : Resource(word);
    chose_binding_ = true;
  }

  void ChooseSeed() {
    const std::string seed = Value("a seed");
    if (ParseInteger(seed).value_or(-1) < 0)
      Fail(option_, " needs a number as its seed, not '", seed, "'");
    options_.parameters.push_back({"chaos_seed", seed});
  }

  void ChooseAbi() {
    options_.abi = Lowercase(Value("mpich or openmpi"));
    if (std::ranges::count(kForeignAbis, options_.abi) == 0)
      Fail(option_, " needs mpich or openmpi, not '", options_.abi, "'");
  }

  void ChooseStarter() {
    const std::string name = Value("ssh, slurm, sge, pbs or fork");
    const auto* found =
        std::ranges::find(kStarters, name, &std::pair<std::string_view, Starter>::first);
    if (found == std::end(kStarters))
      Fail(option_, " needs ssh, slurm, sge, pbs or fork, not '", name, "'");
    options_.starter = found->second;
  }

  // Returns false after "--". As in Open MPI, each option takes one dash or two.
  bool ParseOption() {
    option_ = Next();
    if (option_ == "--") return false;
    const auto undashed = [](std::string_view name) {
      return name.substr(name.starts_with("--") ? 2 : 1);
    };
    std::vector<std::string_view> known;
    for (const Option& option : table_) {
      for (const std::string_view name : Split(option.names, ' ')) {
        known.push_back(name);
        if (undashed(name) != undashed(option_)) continue;
        option.apply();
        return true;
      }
    }
    Fail("unknown option '", option_, "'; the nearest is '", Nearest(option_, known), "'");
  }

  std::span<const std::string_view> rest_;
  std::vector<std::string_view> all_;
  std::string_view option_;
  Options options_;
  bool chose_binding_ = false;
  bool chose_width_ = false;

  const std::vector<Option> table_{
      {"-n -np", [this] { program().ranks = Number("a number of ranks", Options::kMaxRanks); }},
      {"--host -H -hosts", [this] { program().hosts = ParseHosts(Value("a list of hosts")); }},
      {"--hostfile -machinefile -f", [this] { program().hosts = ReadHostFile(Value("a file")); }},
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
      {"-ppn -N --npernode",
       [this] { options_.ranks_per_host = Number("a number of ranks", Options::kMaxRanksOnHost); }},
      {"--map-by", [this] { MapBy(); }},
      {"--bind-to", [this] { BindTo(); }},
      {"--report-bindings", [this] { options_.binding.reports = true; }},
      {"--display-map", [this] { options_.shows_map = true; }},
      {"--display-allocation", [this] { options_.shows_allocation = true; }},
      {"--launcher", [this] { ChooseStarter(); }},
      {"--prefix", [this] { options_.prefix = Value("a directory"); }},
      {"--abi", [this] { ChooseAbi(); }},
      {"--tag-output", [this] { options_.tags_output = true; }},
      {"--output-filename", [this] { options_.output_directory = Value("a directory"); }},
      {"--timeout", [this] { options_.timeout = Number("a number of seconds", INT_MAX); }},
      {"--mca",
       [this] {
         options_.parameters.push_back({Value("a name and a value"), Value("a name and a value")});
       }},
      {"--tune",
       [this] { options_.parameters.push_back({"mca_base_param_files", Value("a file")}); }},
      {"--help -h", [this] { options_.text_to_print = kUsage; }},
      {"--version -V",
       [this] { options_.text_to_print = Cat("mpiexec (Limpid) ", kVersion, "\n"); }},
      {"--spawned", [this] { options_.is_spawned = true; }},
      {"--oversubscribe --allow-run-as-root", [] {}},  // Both always hold.
  };
};

}  // namespace

Options Options::Spawning(const SpawnRequest& request) const {
  Options options = *this;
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

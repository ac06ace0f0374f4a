// What job scripts for Open MPI and MPICH have besides. An option has its effect, or is passed over
// if it only tunes the other library's insides, or is refused by name.

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/settings_file.h"
#include "tools/common/words.h"
#include "tools/mpiexec/command_line/parser.h"

namespace limpid::tools {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

constexpr auto kSynonyms = std::to_array<Pair>({
    {"btl_vader_single_copy_mechanism", "btl_sm_single_copy_mechanism"},
    {"btl_tcp_port_min_v4", "btl_tcp_port_min"},
    {"btl_tcp_port_range_v4", "btl_tcp_port_range"},
    {"btl_openib_if_include", "btl_verbs_if_include"},
    {"btl_openib_gid_index", "btl_verbs_gid_index"},
    {"btl_openib_pkey", "btl_verbs_pkey"},
    {"btl_openib_ib_service_level", "btl_verbs_service_level"},
    {"orte_rsh_agent", "plm_rsh_agent"},
    {"plm_ssh_agent", "plm_rsh_agent"},
});

// A name is Open MPI's if it is one of these, or begins with one and an underscore. None is near a
// name of Limpid's, so a misspelt one of those is still an error.
constexpr std::string_view kOpenMpiNames =
    "accelerator allocator bml coll common ess fbtl fcoll filem fs grpcomm hook hwloc iof io "
    "memory "
    "mpool mtl odls oob opal ompi op orte part patcher pmix prte ras rcache regx rmaps rml routed "
    "rtc sharedfp shmem smsc topo vprotocol gds psec ptl "
    "btl_base_warn_component_unused btl_base_exclude btl_base_include btl_ofi btl_openib btl_self "
    "btl_smcuda btl_uct btl_ugni btl_usnic btl_vader btl_sm_backing_directory btl_tcp_sndbuf "
    "btl_tcp_rcvbuf btl_tcp_links btl_tcp_disable_family btl_tcp_eager_limit "
    "mca_base_component mca_base_verbose mpi_abort mpi_add_procs_cutoff mpi_cuda_support "
    "mpi_leave_pinned mpi_oversubscribe mpi_paffinity_alone mpi_param_check mpi_preconnect "
    "mpi_show "
    "mpi_warn osc_pt2pt osc_rdma osc_sm osc_ucx plm_base plm_rsh_no_tree_spawn "
    "plm_rsh_num_concurrent "
    "plm_rsh_disable_qrsh plm_ssh_no_tree_spawn plm_slurm pml_cm pml_monitoring pml_ob1 pml_ucx";

bool IsAmong(std::string_view word, std::string_view words) {
  return std::ranges::count(Split(words, ' '), word) != 0;
}

bool IsOpenMpis(std::string_view name) {
  return name == "pml" || name == "plm" ||
         std::ranges::any_of(Split(kOpenMpiNames, ' '), [&](std::string_view start) {
           return name == start || name.starts_with(Cat(start, "_"));
         });
}

// A list of components without those that only Open MPI has. Empty if none is left.
std::string Without(std::string_view list, std::string_view foreign) {
  const bool excludes = list.starts_with('^');
  std::string kept;
  for (const std::string_view word : Split(list.substr(excludes ? 1 : 0), ',')) {
    if (!IsAmong(word, foreign))
      kept += Cat(!kept.empty() ? "," : excludes ? "^" : "", word == "openib" ? "verbs" : word);
  }
  return kept;
}

}  // namespace

void Parser::SetParameter(const std::string& name, const std::string& value) {
  const std::string lower = Lowercase(name);
  const auto* synonym = std::ranges::find(kSynonyms, lower, &Pair::first);
  const std::string own(synonym == kSynonyms.end() ? name : synonym->second);
  const std::string choice = Lowercase(value);
  if (lower == "rmaps_base_mapping_policy" || lower == "rmaps_default_mapping_policy") {
    MapBy(value);
  } else if (lower == "hwloc_base_binding_policy" || lower == "hwloc_default_binding_policy") {
    BindTo(value);
  } else if (lower == "rmaps_base_oversubscribe") {
    options_.refuses_oversubscription = IsAmong(choice, "0 false no");
  } else if (lower == "mca_base_env_list") {
    for (const std::string_view variable : Split(value, ';')) Insert({"-x", std::string(variable)});
  } else if (lower == "btl" && !value.empty()) {
    const std::string kept = Without(choice, "ofi portals4 smcuda uct ugni usnic");
    if (kept.empty() || (kept == "self" && kept != choice)) {
      PassOver(Cat(name, " ", value));
    } else {
      // Open MPI's openib needs no TCP beside it.
      const bool needs_tcp = choice.find("openib") != std::string::npos && kept[0] != '^';
      options_.parameters.push_back({name, needs_tcp ? kept + ",tcp" : kept});
    }
  } else if ((lower == "osc" && !value.empty() &&
              Without(choice, "monitoring portals4 pt2pt rdma sm ucx").empty()) ||
             (own == "btl_sm_single_copy_mechanism" && IsAmong(choice, "emulated knem xpmem")) ||
             (synonym == kSynonyms.end() && IsOpenMpis(lower))) {
    PassOver(Cat(name, " ", value));
  } else {
    options_.parameters.push_back({own, value});
  }
}

// Each line has one program with its options.
void Parser::ReadPrograms() {
  constexpr int kMostFiles = 64;  // One may name itself.
  const std::string path = Value("a file");
  if (++files_of_programs_ > kMostFiles)
    Fail(path, " is among over ", kMostFiles, " files of programs");
  std::vector<std::string> words;
  ForEachSettingLine(path, "file of programs", [&](std::string_view line, std::string_view source) {
    if (!words.empty() && words.back() != ":") words.emplace_back(":");
    try {
      std::ranges::copy(ShellWords(line), std::back_inserter(words));
    } catch (const Failure& failure) {
      Fail(source, ": ", failure.what());
    }
  });
  if (words.empty()) Fail(path, " names no program");
  // Options that follow on the command line are for the whole job.
  if (std::ranges::count(rest_, ":") != 0 || (!rest_.empty() && !rest_.front().starts_with('-')))
    Fail(option_, " cannot be joined with other programs");
  rest_.insert(rest_.end(), words.begin(), words.end());
}

void Parser::ChooseInput() {
  const std::string who = Value("a rank, or none");
  options_.input_rank = who == "none" ? -1
                        : who == "0"  ? 0
                                      : Number(who, "none or a rank", Options::kMaxRanks);
}

void Parser::ChooseOutput() {
  const std::string list = Value("tag, merge or dir=DIRECTORY");
  for (const std::string_view item : Split(list, ',')) {
    const std::string name = Lowercase(item.substr(0, item.find('=')));
    if (name == "tag") {
      options_.output_tag = kOpenMpiTag;
    } else if (name.starts_with("merge")) {
      options_.merges_errors = true;
    } else if ((name == "dir" || name == "directory") && name.size() + 1 < item.size()) {
      options_.output_directory = item.substr(name.size() + 1);
    } else {
      Fail(option_, " takes tag, merge and dir=DIRECTORY, not '", item, "'");
    }
  }
}

void Parser::ChooseDisplay() {
  const std::string list = Lowercase(Value("map, bindings or allocation"));
  for (const std::string_view item : Split(list, ',')) {
    if (item == "map") {
      options_.shows_map = true;
    } else if (item.starts_with("bind")) {
      options_.binding.reports = true;
    } else if (item.starts_with("alloc")) {
      options_.shows_allocation = true;
    } else {
      Fail(option_, " takes map, bindings and allocation, not '", item, "'");
    }
  }
}

Parser::Table Parser::ForeignOptions() {
  const auto set = [this](const char* parameter) {
    return [=, this] { options_.parameters.push_back({parameter, Value("a value")}); };
  };
  return {
      {"--app -configfile", [this] { ReadPrograms(); }},
      {"--stdin", [this] { ChooseInput(); }},
      {"--output", [this] { ChooseOutput(); }},
      {"--display", [this] { ChooseDisplay(); }},
      {"--merge-stderr-to-stdout", [this] { options_.merges_errors = true; }},
      {"-l -prepend-rank", [this] { options_.output_tag = "[%r] "; }},
      {"-prepend-pattern", [this] { options_.output_tag = Value("a pattern"); }},
      {"-outfile-pattern -outfile", [this] { options_.output_pattern = Value("a pattern"); }},
      {"-errfile-pattern -errfile", [this] { options_.error_pattern = Value("a pattern"); }},
      {"-genvall -envall", [this] { options_.passed_variables.reset(); }},
      {"-genvnone -envnone", [this] { options_.passed_variables = ""; }},
      {"-genvlist -envlist", [this] { options_.passed_variables = Value("a list of names"); }},
      {"--path", [this] { options_.search_path = Value("a list of directories"); }},
      {"-iface", set("btl_tcp_if_include")},
      {"-launcher-exec -bootstrap-exec", set("plm_rsh_agent")},
      {"-usize", set("mpi_universe_size")},
      {"--gmca --omca --prtemca --pmixmca --gpmixmca", [this] { Insert({"--mca"}); }},
      {"--quiet -q", [this] { is_quiet_ = true; }},
      // These always hold.
      {"--oversubscribe --allow-run-as-root --get-stack-traces --report-state-on-timeout "
       "-disable-x -noenable-x --enable-mpirun-prefix-by-default --novm",
       [] {}},
      {"--verbose -v --debug-daemons --debug-daemons-file --debug-devel -d --noprefix "
       "--hetero-nodes "
       "--leave-session-attached --do-not-resolve -disable-auto-cleanup -print-all-exitcodes "
       "-disable-hostname-propagation -enable-hostname-propagation -pmi-port -profile",
       [this] { PassOver(option_); }},
      {"--tmpdir --launch-agent --max-vm-size --personality -demux -topolib -rmk -nameserver "
       "-localhost -debug-nodemap -skip-launch-node",
       [this] { PassOver(Cat(option_, " ", Value("a value"))); }},
      {"--am --amca --continuous --debug --debugger --tv --disable-recovery --enable-recovery "
       "--do-not-launch --hnp --index-argv-by-rank --max-restarts --nolocal --ompi-server "
       "--preload-binary -s --preload-files --report-child-jobs-separately --report-events "
       "--report-pid --report-uri --runtime-options --set-cwd-to-session-dir --show-progress "
       "--slot-list --timestamp-output --with-ft --xml --xml-file --xterm --display-topo "
       "--display-devel-map --display-devel-allocation -arch -soft -file -enable-x -membind "
       "-gpus-per-proc -g -order-nodes -ckpoint-interval -ckpoint-prefix -ckpointlib -info",
       [this] {
         Fail("Limpid's mpiexec lacks the option ", option_, "; see --help for what it has");
       }},
  };
}

}  // namespace limpid::tools

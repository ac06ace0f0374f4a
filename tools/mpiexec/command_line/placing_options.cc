// Where ranks run, in the words of Open MPI and of Hydra.

#include <algorithm>

#include "base/error.h"
#include "tools/agent/binder.h"
#include "tools/mpiexec/command_line/parser.h"

namespace limpid::tools {
namespace {

constexpr std::pair<std::string_view, Starter> kStarters[] = {
    {"ssh", Starter::kSsh},        {"rsh", Starter::kSsh},  {"slurm", Starter::kSlurm},
    {"sge", Starter::kGridEngine}, {"pbs", Starter::kPbs},  {"lsf", Starter::kLsf},
    {"flux", Starter::kFlux},      {"fork", Starter::kFork}};

}  // namespace

std::string Parser::Resource(std::string_view word) const {
  std::string type = Binder::TypeNamed(word);
  if (type.empty()) Fail(option_, " does not know '", word, "'; see --help");
  return type;
}

void Parser::SetWidth(int cores) {
  options_.binding.width = cores;
  chose_width_ = true;
}

void Parser::MapBy(const std::string& policy) {
  const std::vector<std::string_view> all = Split(policy, ':');
  if (all.empty()) Fail(option_, " needs a policy");
  std::span words(all);
  const std::string first = policy.starts_with(':') ? "" : Lowercase(words[0]);
  if (first == "ppr") {
    if (words.size() < 3) Fail(option_, " needs ppr:N:node or ppr:N:RESOURCE");
    options_.ranks_per_host = Number(words[1], "a number of ranks", Options::kMaxRanksOnHost);
    if (const std::string unit = Lowercase(words[2]); unit != "node") {
      options_.binding.spread_over = Resource(unit);
      options_.binding.in_a_row = options_.ranks_per_host;
      options_.ranks_per_host *= Binder::Count(options_.binding.spread_over);
    }
    words = words.subspan(2);
  } else if (first == "node") {
    options_.maps_by_host = true;
  } else if (first.starts_with("pe-list=")) {
    options_.binding.within = first.substr(first.find('=') + 1);
  } else if (!first.empty() && first != "slot" && first != "rankfile") {
    options_.binding.spread_over = Resource(first);
  }
  for (const std::string_view word : words.subspan(first.empty() ? 0 : 1)) {
    for (const std::string_view modifier : Split(word, ',')) ModifyMapping(modifier);
  }
}

void Parser::ModifyMapping(std::string_view word) {
  const std::string name = Lowercase(word.substr(0, word.find('=')));
  const std::string_view value = word.substr(std::min(name.size() + 1, word.size()));
  if (name == "pe" || (ParseInteger(name) && options_.binding.within.empty())) {
    SetWidth(Number(name == "pe" ? value : name, "a PE", Options::kMaxRanksOnHost));
  } else if (ParseNumberList(name, Options::kMaxRanks)) {  // The rest of a pe-list.
    options_.binding.within += "," + name;
  } else if (name == "file") {
    options_.rank_file = ReadRankFile(std::string(value));
  } else if (name == "nooversubscribe") {
    options_.refuses_oversubscription = true;
  } else if (name == "hwtcpus") {
    options_.slot_type = "PU";
  } else if (name == "span") {
    options_.maps_by_host = true;
  } else if (name != "oversubscribe" && name != "corecpus") {
    Fail(option_, " does not know '", word, "'; see --help");
  }
}

void Parser::RankBy(const std::string& policy) {
  const std::string word = Lowercase(policy.substr(0, policy.find(':')));
  if (word == "node" || word == "span") {
    options_.ranks_by_host = true;
  } else if (word != "slot" && word != "fill" && word != "core" && word != "hwthread") {
    options_.binding.spread_over = Resource(word);
    options_.binding.in_a_row = 1;
  }
}

void Parser::BindTo(const std::string& policy) {
  const std::string lower = Lowercase(policy);
  const std::vector<std::string_view> words = Split(lower, ':');
  if (words.empty()) Fail(option_, " needs a resource, or none");
  chose_binding_ = true;
  if (words[0] == "user" && words.size() == 2) {
    for (const std::string_view item : Split(words[1], ',')) {
      std::string& list = options_.binding.processors.emplace_back(item);
      std::ranges::replace(list, '+', ',');
    }
    return;
  }
  options_.binding.bind_to = words[0] == "none"       ? ""
                             : words[0] == "cpu-list" ? "Core"
                             : words[0] == "rr"       ? "PU"
                                                      : Resource(words[0]);
  for (const std::string_view word : std::span(words).subspan(1)) {
    for (const std::string_view modifier : Split(word, ',')) {
      if (modifier == "report") {
        options_.binding.reports = true;
      } else if (!modifier.starts_with("overload") && modifier != "if-supported" &&
                 modifier != "ordered") {
        SetWidth(Number(modifier, "after its colon a number", Options::kMaxRanksOnHost));
      }
    }
  }
}

void Parser::ChooseStarter() {
  constexpr std::string_view kNames = "ssh, slurm, sge, pbs, lsf, flux or fork";
  const std::string name = Value(kNames);
  const auto* found =
      std::ranges::find(kStarters, name, &std::pair<std::string_view, Starter>::first);
  if (found == std::end(kStarters)) Fail(option_, " needs ", kNames, ", not '", name, "'");
  options_.starter = found->second;
  if (name == "rsh") options_.parameters.push_back({"plm_rsh_agent", name});
}

Parser::Table Parser::PlacingOptions() {
  const auto ranks = [this] { return Number("a number of ranks", Options::kMaxRanksOnHost); };
  return {
      {"--host -H -hosts -hostlist",
       [this] { program().hosts = ParseHosts(Value("a list of hosts")); }},
      {"--hostfile -machinefile -f --default-hostfile",
       [this] { program().hosts = ReadHostFile(Value("a file")); }},
      {"--rankfile -rf", [this] { options_.rank_file = ReadRankFile(Value("a file")); }},
      {"-ppn -N --npernode -perhost", [=, this] { options_.ranks_per_host = ranks(); }},
      {"--pernode", [this] { options_.ranks_per_host = 1; }},
      {"--npersocket",
       [=, this] {
         MapBy(Cat("ppr:", ranks(), ":socket"));
         if (!chose_binding_) BindTo("socket");
       }},
      {"--ppr", [this] { MapBy("ppr:" + Value("N:RESOURCE")); }},
      {"--map-by", [this] { MapBy(Value("a policy")); }},
      {"--bynode -rr", [this] { MapBy("node"); }},
      {"--byslot", [this] { MapBy("slot"); }},
      {"--bycore", [this] { MapBy("core"); }},
      {"--bysocket", [this] { MapBy("socket"); }},
      {"--rank-by", [this] { RankBy(Value("a policy")); }},
      {"--bind-to -binding", [this] { BindTo(Value("a resource, or none")); }},
      {"--bind-to-core", [this] { BindTo("core"); }},
      {"--bind-to-socket", [this] { BindTo("socket"); }},
      {"--bind-to-none", [this] { BindTo("none"); }},
      {"--cpus-per-proc --cpus-per-rank",
       [this] { SetWidth(Number("a number of cores", Options::kMaxRanksOnHost)); }},
      {"--cpu-set --cpu-list", [this] { options_.binding.within = Value("a list of cores"); }},
      {"--use-hwthread-cpus", [this] { options_.slot_type = "PU"; }},
      {"--nooversubscribe", [this] { options_.refuses_oversubscription = true; }},
      {"--report-bindings", [this] { options_.binding.reports = true; }},
      {"--display-map", [this] { options_.shows_map = true; }},
      {"--display-allocation", [this] { options_.shows_allocation = true; }},
      {"--launcher -bootstrap", [this] { ChooseStarter(); }},
      {"--prefix", [this] { options_.prefix = Value("a directory"); }},
  };
}

}  // namespace limpid::tools

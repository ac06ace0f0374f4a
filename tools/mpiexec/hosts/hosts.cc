#include "tools/mpiexec/hosts/hosts.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/settings_file.h"
#include "job/ip_address.h"
#include "job/job.h"
#include "tools/agent/binder.h"
#include "tools/common/child_processes.h"
#include "tools/mpiexec/command_line/options.h"

namespace limpid::tools {
namespace {

int Slots(std::string_view text, std::string_view source) {
  const int64_t slots = ParseInteger(text).value_or(0);
  if (slots < 1 || slots > Options::kMaxRanks)
    Fail(source, ": '", text, "' is no number of slots from 1 to ", Options::kMaxRanks);
  return static_cast<int>(slots);
}

class HostListBuilder {
 public:
  void Add(std::string_view name, int slots, std::string_view source) {
    // A name goes on a remote shell's command line, where it must not pass for an option.
    const auto is_fit = [](char letter) {
      return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
             std::strchr("._-@:", letter) != nullptr;
    };
    if (name.empty() || name[0] == '-' || !std::ranges::all_of(name, is_fit))
      Fail(source, ": '", name, "' is no host name");
    const auto [place, is_new] = places_.try_emplace(Lowercase(name), hosts_.size());
    if (is_new) {
      hosts_.push_back({std::string(name), slots});
    } else {
      int& sum = hosts_[place->second].slots;
      sum = std::min(std::max(sum, 1) + std::max(slots, 1), Options::kMaxRanks);
    }
  }

  // "a", "a:4", "fd00::1" or "[fd00::1]:4". Returns the name and the slots.
  static Host Item(std::string_view item, std::string_view source) {
    if (IpAddress::Parse(item)) return {std::string(item), 0};
    const size_t bracket = item.starts_with('[') ? item.find(']') : 0;
    const size_t colon = item.find(':', bracket);
    std::string_view name = Trim(item.substr(0, colon));
    if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
    return {std::string(name),
            colon == std::string_view::npos ? 0 : Slots(Trim(item.substr(colon + 1)), source)};
  }

  void AddLine(std::string_view line, std::string_view source) {
    std::string tight;  // Without the spaces around = and after :.
    for (const char letter : line) {
      if (letter == '=' && tight.ends_with(' ')) tight.pop_back();
      const bool is_space = letter == ' ' || letter == '\t';
      if (!is_space || !(tight.ends_with(' ') || tight.ends_with('=') || tight.ends_with(':')))
        tight += is_space ? ' ' : letter;
    }
    const std::vector<std::string_view> words = Split(tight, ' ');
    Host host = Item(words.at(0), source);
    for (const std::string_view word : std::span(words).subspan(1)) {
      const size_t equals = word.find('=');
      const std::string key = Lowercase(word.substr(0, equals));
      if (key == "binding" && equals != std::string_view::npos) {
        host.binding = Lowercase(word.substr(equals + 1));
        if (host.binding != "none" && Binder::TypeNamed(host.binding).empty())
          Fail(source, ": '", host.binding, "' is no resource to bind to");
        continue;
      }
      const bool is_limit = key == "max_slots" || key == "max-slots";
      if (equals == std::string_view::npos ||
          !(is_limit || key == "slots" || key == "cpu" || key == "count"))
        Fail(source, ": expected HOST, HOST:SLOTS or HOST slots=SLOTS, not '", line, "'");
      const int slots = Slots(word.substr(equals + 1), source);
      if (!is_limit || host.slots == 0) host.slots = slots;
    }
    Add(host.name, host.slots, source);
    if (!host.binding.empty()) hosts_[places_.at(Lowercase(host.name))].binding = host.binding;
  }

  HostList Finish(std::string_view source) {
    if (hosts_.empty()) Fail(source, " names no host");
    return std::move(hosts_);
  }

 private:
  HostList hosts_;
  std::map<std::string, size_t> places_;
};

void ExpandName(const std::string& done, std::string_view rest, std::vector<std::string>& names) {
  constexpr size_t kMostNodes = 1 << 16;
  constexpr size_t kLongestName = 255;
  const size_t open = rest.find('[');
  const size_t close = rest.find(']', open);
  if (done.size() + std::min(open, rest.size()) > kLongestName)
    Fail("the list of nodes has a name of over ", kLongestName, " bytes");
  if (open == std::string_view::npos) {
    if (names.size() == kMostNodes) Fail("the list of nodes has over ", kMostNodes, " names");
    names.push_back(Cat(done, rest));
    return;
  }
  if (close == std::string_view::npos)
    Fail("the list of nodes has an open bracket in '", rest, "'");
  const std::vector<std::string_view> ranges = Split(rest.substr(open + 1, close - open - 1), ',');
  if (ranges.empty()) Fail("the list of nodes has empty brackets");
  for (const std::string_view range : ranges) {
    const size_t dash = range.find('-');
    const int64_t first = ParseInteger(range.substr(0, dash)).value_or(-1);
    const int64_t last = ParseInteger(range.substr(dash + 1)).value_or(-1);
    if (first < 0 || last < first || last == INT64_MAX)
      Fail("the list of nodes has the bad range '", range, "'");
    for (int64_t number = first; number <= last; ++number) {
      std::string digits = Cat(number);
      digits.insert(0, std::max(range.substr(0, dash).size(), digits.size()) - digits.size(), '0');
      ExpandName(Cat(done, rest.substr(0, open), digits), rest.substr(close + 1), names);
    }
  }
}

// Of one component, whose variables end in `suffix`. The counts read "4(x2),1". Returns the names.
std::vector<std::string> AddSlurmHosts(const Environment& environment, const std::string& suffix,
                                       HostListBuilder& builder) {
  const std::string tasks = "SLURM_TASKS_PER_NODE" + suffix;
  const std::string source = environment.Has(tasks) ? tasks : "SLURM_JOB_CPUS_PER_NODE" + suffix;
  const std::string list = "SLURM_JOB_NODELIST" + suffix;
  const std::string counts = environment.Get(source);
  std::vector<std::string> names = ExpandNodeList(environment.Get(list));
  size_t next = 0;
  for (const std::string_view item : Split(counts, ',')) {
    const size_t times = item.find("(x");
    int repeats = times == std::string_view::npos
                      ? 1
                      : Slots(item.substr(times + 2, item.size() - times - 3), source);
    for (; repeats != 0 && next < names.size(); --repeats)
      builder.Add(names[next++], Slots(item.substr(0, times), source), list);
  }
  if (next == 0 && !names.empty()) Fail(source, " is not set, though ", list, " is");
  return names;
}

// From the instance's resource set, in the form of Flux's RFC 20.
void AddFluxHosts(const Environment& environment, HostListBuilder& builder,
                  std::map<std::string, int>& ranks) {
  const std::array<std::string, 3> command{environment.FindProgram("flux"), "resource", "R"};
  if (command[0].empty()) Fail("FLUX_URI is set, but flux is not on PATH");
  try {
    const nlohmann::json execution =
        nlohmann::json::parse(OutputOf(command, environment.Entries())).at("execution");
    const auto numbers = [](const std::string& set) {
      return ParseNumberList(set, Options::kMaxRanks).value_or(std::vector<int>());
    };
    std::map<int, size_t> cores;
    for (const nlohmann::json& group : execution.at("R_lite")) {
      for (const int rank : numbers(group.at("rank")))
        cores[rank] = numbers(group.at("children").at("core")).size();
    }
    auto next = cores.begin();
    for (const nlohmann::json& list : execution.at("nodelist")) {
      for (const std::string& name : ExpandNodeList(list.get<std::string>())) {
        if (next == cores.end()) break;
        ranks.try_emplace(name, next->first);
        builder.Add(name, static_cast<int>(next++->second), "flux resource R");
      }
    }
  } catch (const nlohmann::json::exception& error) {
    Fail("FLUX_URI is set, but flux resource R names no hosts: ", error.what());
  }
}

}  // namespace

HostList ParseHosts(std::string_view list) {
  HostListBuilder builder;
  for (const std::string_view item : Split(list, ',')) {
    const Host host = HostListBuilder::Item(item, "--host");
    builder.Add(host.name, host.slots, "--host");
  }
  return builder.Finish("--host");
}

HostList ReadHostFile(const std::string& path) {
  HostListBuilder builder;
  ForEachSettingLine(path, "host file", [&](std::string_view line, std::string_view source) {
    builder.AddLine(line, source);
  });
  return builder.Finish(path);
}

std::vector<std::string> ExpandNodeList(std::string_view list) {
  std::vector<std::string> names;
  while (!list.empty()) {
    size_t end = 0;
    for (bool inside = false; end < list.size() && (inside || list[end] != ','); ++end)
      inside = list[end] == '[' || (inside && list[end] != ']');
    ExpandName("", list.substr(0, end), names);
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return names;
}

Allocation::Allocation(const Environment& environment) {
  HostListBuilder builder;
  // Flux may run inside another's allocation. A task of `flux run` has only its own host.
  if (environment.Has("FLUX_URI") && !environment.Has("FLUX_JOB_ID")) {
    scheduler = "Flux";
    starter = Starter::kFlux;
    AddFluxHosts(environment, builder, numbers);
    hosts = builder.Finish("flux resource R");
  } else if (environment.Has("SLURM_JOB_ID") &&
             (environment.Has("SLURM_JOB_NODELIST") || environment.Has("SLURM_HET_SIZE"))) {
    scheduler = "Slurm";
    starter = Starter::kSlurm;
    for (int group = 0; environment.Has(Cat("SLURM_JOB_NODELIST_HET_GROUP_", group)); ++group) {
      for (const std::string& name : AddSlurmHosts(environment, Cat("_HET_GROUP_", group), builder))
        numbers.try_emplace(name, group);
    }
    if (numbers.empty()) AddSlurmHosts(environment, "", builder);
    hosts = builder.Finish("SLURM_JOB_NODELIST");
  } else if (environment.Has("LSB_JOBID") && environment.Has("LSB_MCPU_HOSTS")) {
    scheduler = "LSF";
    starter = Starter::kLsf;
    const std::string list = environment.Get("LSB_MCPU_HOSTS");
    const std::vector<std::string_view> words = Split(list, ' ');  // Hosts and their slots in turn.
    for (size_t i = 0; i < words.size(); i += 2)
      builder.Add(words[i], Slots(i + 1 < words.size() ? words[i + 1] : "", "LSB_MCPU_HOSTS"),
                  "LSB_MCPU_HOSTS");
    hosts = builder.Finish("LSB_MCPU_HOSTS");
  } else if (environment.Has("PE_HOSTFILE") && environment.Has("JOB_ID")) {
    scheduler = "Grid Engine";
    starter = Starter::kGridEngine;
    ForEachSettingLine(environment.Get("PE_HOSTFILE"), "Grid Engine host file",
                       [&](std::string_view line, std::string_view source) {
                         const std::vector<std::string_view> words =
                             Split(line, ' ');  // Host, slots, queue, processors.
                         builder.Add(words[0], Slots(words.size() > 1 ? words[1] : "", source),
                                     source);
                       });
    hosts = builder.Finish("PE_HOSTFILE");
  } else if (environment.Has("PBS_NODEFILE") && environment.Has("PBS_JOBID")) {
    scheduler = "PBS";
    starter = Starter::kPbs;
    ForEachSettingLine(environment.Get("PBS_NODEFILE"), "PBS node file",
                       [&](std::string_view line, std::string_view source) {
                         builder.Add(pbs_lines.emplace_back(line), 1, source);
                       });
    hosts = builder.Finish("PBS_NODEFILE");
  }
}

bool IsSameHost(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  const bool is_short_name =
      b.size() > a.size() && b[a.size()] == '.' && a.find('.') == std::string_view::npos;
  return Lowercase(a) == Lowercase(is_short_name ? b.substr(0, a.size()) : b);
}

bool IsThisHost(std::string_view name) {
  return IsSameHost(name, "localhost") || name == "127.0.0.1" || name == "::1" ||
         IsSameHost(name, HostName());
}

}  // namespace limpid::tools

#include "tools/mpiexec/hosts/placement.h"

#include <algorithm>
#include <climits>
#include <ranges>

#include "base/error.h"
#include "job/job.h"
#include "tools/agent/binder.h"

namespace limpid::tools {

Placer::Placer(const Options& options, const Allocation& allocation)
    : options_(options), allocation_(allocation) {
  const HostList& named = options.programs.front().hosts;
  // Counting the cores takes a while, and seldom matters.
  const bool counts_cores =
      named.empty() && allocation.hosts.empty() &&
      (options.programs.front().ranks == 0 || options.refuses_oversubscription);
  const int own_slots =
      counts_cores ? std::max(1, Binder::Count(options.slot_type) / options.binding.width) : 1;
  hosts_ = Resolved(!named.empty()              ? named
                    : !allocation.hosts.empty() ? allocation.hosts
                                                : HostList{{HostName(), own_slots}});
  for (const Program& program : options.programs) Resolved(program.hosts);
  for (const RankPlace& place : options.rank_file) {
    if (!place.host.starts_with("+n")) Resolved(ParseHosts(place.host));
  }
}

BindingPolicy Placer::BindingOn(const std::string& host) const {
  BindingPolicy policy = options_.binding;
  for (const Host& named : options_.programs.front().hosts) {
    if (!named.binding.empty() &&
        (IsSameHost(named.name, host) || (IsThisHost(named.name) && IsThisHost(host))))
      policy.bind_to = named.binding == "none" ? "" : Binder::TypeNamed(named.binding);
  }
  return policy;
}

void Placer::FollowRankFile(std::vector<Place>& places) {
  if (places.size() > options_.rank_file.size())
    Fail("the rank file has no line for rank ", options_.rank_file.size());
  for (size_t rank = 0; rank < places.size(); ++rank) {
    const auto& [host, cores] = options_.rank_file[rank];
    const int64_t index =
        host.starts_with("+n") ? ParseInteger(host.substr(2)).value_or(INT_MAX) : -1;
    if (index >= std::ssize(hosts_))
      Fail("the rank file names ", host, ", but the job has ", Plural(std::ssize(hosts_), "host"));
    places[rank].host = index >= 0 ? hosts_[index].name : Resolved(ParseHosts(host))[0].name;
    places[rank].cores = cores;
  }
}

// One name for each host, and slots for all.
HostList Placer::Resolved(HostList wanted) {
  HostList resolved;
  std::map<std::string, size_t> places;
  for (Host& host : wanted) {
    if (!allocation_.hosts.empty()) {
      const auto given = std::ranges::find_if(allocation_.hosts, [&](const Host& one) {
        return IsSameHost(one.name, host.name) || (IsThisHost(host.name) && IsThisHost(one.name));
      });
      if (given != allocation_.hosts.end())
        host = {given->name, host.slots == 0 ? given->slots : host.slots};
      if (given == allocation_.hosts.end() && !IsThisHost(host.name))
        Fail("the host ", host.name, " is not among those that ", allocation_.scheduler,
             " has given to this job");
    }
    const bool is_local = IsThisHost(host.name);
    has_other_hosts_ = has_other_hosts_ || !is_local;
    host.name =
        spellings_.try_emplace(is_local ? "" : Lowercase(host.name), host.name).first->second;
    const auto [place, is_new] = places.try_emplace(host.name, resolved.size());
    if (is_new) resolved.push_back({host.name, 0});
    int& slots = resolved[place->second].slots;
    slots =
        options_.ranks_per_host != 0 ? options_.ranks_per_host : slots + std::max(host.slots, 1);
  }
  return resolved;
}

std::vector<Placer::Place> Placer::PlaceJob(const std::vector<Program>& programs) {
  const bool has_rank_file = !options_.rank_file.empty() && used_.empty();
  std::vector<Place> places;
  for (int index = 0; index < std::ssize(programs); ++index) {
    const Program& program = programs[index];
    const HostList hosts = program.hosts.empty() ? hosts_ : Resolved(program.hosts);
    int64_t ranks = program.ranks;
    if (ranks == 0 && programs.size() == 1) {
      for (const Host& host : hosts) ranks += host.slots;
      if (has_rank_file) ranks = std::ssize(options_.rank_file);
    }
    if (std::ssize(places) + ranks > Options::kMaxRanks)
      Fail("a job may have at most ", Options::kMaxRanks, " ranks");
    PlaceProgram(hosts, std::max(static_cast<int>(ranks), 1), index, places);
  }
  if (has_rank_file) FollowRankFile(places);
  std::map<std::string, int> counts;
  for (const Place& place : places) {
    if (++counts[place.host] > Options::kMaxRanksOnHost)
      Fail("a job may have at most ", Options::kMaxRanksOnHost, " ranks on one host, but ",
           place.host, " would get more");
  }
  return places;
}

void Placer::PlaceProgram(const HostList& hosts, int ranks, int program,
                          std::vector<Place>& places) {
  const size_t start = places.size();
  const size_t end = start + ranks;
  for (bool has_room = true; places.size() < end;) {
    if (!has_room && options_.refuses_oversubscription)
      Fail("the hosts have slots for only ", places.size(),
           " ranks, and are not to be oversubscribed");
    const size_t before = places.size();
    for (const Host& host : hosts) {
      int& used = used_[host.name];
      int count = has_room ? host.slots - used : 1;
      if (options_.maps_by_host) count = std::min(count, 1);
      if (!has_room && options_.ranks_per_host != 0) count = options_.ranks_per_host;
      for (; count > 0 && places.size() < end; --count, ++used)
        places.push_back({host.name, program});
    }
    has_room = has_room && places.size() != before;
  }
  if (!options_.ranks_by_host) return;
  std::map<std::string, int> counts;
  std::multimap<int, Place> by_round;
  for (const Place& place : std::span(places).subspan(start))
    by_round.emplace(counts[place.host]++, place);
  std::ranges::copy(by_round | std::views::values, places.begin() + static_cast<ptrdiff_t>(start));
}

}  // namespace limpid::tools

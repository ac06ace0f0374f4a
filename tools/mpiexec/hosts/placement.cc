#include "tools/mpiexec/hosts/placement.h"

#include <algorithm>

#include "base/error.h"
#include "job/job.h"

namespace limpid::tools {

Placer::Placer(const Options& options, const Allocation& allocation)
    : options_(options), allocation_(allocation) {
  const HostList& named = options.programs.front().hosts;
  hosts_ = Resolved(!named.empty()              ? named
                    : !allocation.hosts.empty() ? allocation.hosts
                                                : HostList{{HostName(), 1}});
  for (const Program& program : options.programs) Resolved(program.hosts);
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
  std::vector<Place> places;
  for (int index = 0; index < std::ssize(programs); ++index) {
    const Program& program = programs[index];
    const HostList hosts = program.hosts.empty() ? hosts_ : Resolved(program.hosts);
    int64_t ranks = program.ranks;
    if (ranks == 0 && programs.size() == 1) {
      for (const Host& host : hosts) ranks += host.slots;
    }
    if (std::ssize(places) + ranks > Options::kMaxRanks)
      Fail("a job may have at most ", Options::kMaxRanks, " ranks");
    PlaceProgram(hosts, std::max(static_cast<int>(ranks), 1), index, places);
  }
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
  const size_t end = places.size() + ranks;
  for (bool has_room = true; places.size() < end;) {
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
}

}  // namespace limpid::tools

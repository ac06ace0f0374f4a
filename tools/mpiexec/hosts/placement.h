#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/mpiexec/command_line/options.h"
#include "tools/mpiexec/hosts/hosts.h"

namespace limpid::tools {

// Chooses a host for each rank, of the first job and of those that it spawns.
class Placer {
 public:
  struct Place {
    std::string host;
    int program;
    std::string cores = {};
  };

  Placer(const Options& options, const Allocation& allocation);

  // By rank. Slots fill in order; once all are full, the hosts take one more rank in turn.
  std::vector<Place> PlaceJob(const std::vector<Program>& programs);

  // The hosts that programs without a list of their own use.
  const HostList& hosts() const { return hosts_; }
  // A host file may give a host its own.
  BindingPolicy BindingOn(const std::string& host) const;
  bool has_other_hosts() const { return has_other_hosts_; }

 private:
  HostList Resolved(HostList wanted);
  void FollowRankFile(std::vector<Place>& places);
  void PlaceProgram(const HostList& hosts, int ranks, int program, std::vector<Place>& places);

  const Options& options_;
  const Allocation& allocation_;
  std::map<std::string, std::string> spellings_;  // By the name in lower case.
  HostList hosts_;
  bool has_other_hosts_ = false;
  std::map<std::string, int> used_;
};

}  // namespace limpid::tools

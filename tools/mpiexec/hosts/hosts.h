#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tools/common/environment.h"

namespace limpid::tools {

struct Host {
  bool operator==(const Host&) const = default;

  std::string name;
  int slots = 0;             // 0 if none were stated.
  std::string binding = {};  // As for --bind-to, if a host file has one.
};

// In order of first mention. Names that differ only in letter case are one host.
using HostList = std::vector<Host>;

// These throw a Failure that names the bad item or line. A host that is repeated adds its slots, or
// one if it states none.
HostList ParseHosts(std::string_view list);  // "a:2,b,b"
HostList ReadHostFile(const std::string& path);

// Slurm's notation: "n[01-03,7],m".
std::vector<std::string> ExpandNodeList(std::string_view list);

enum class Starter : uint8_t { kSsh, kSlurm, kGridEngine, kPbs, kLsf, kFlux, kFork };

// The hosts that a scheduler has given to this job. Empty outside one.
struct Allocation {
  explicit Allocation(const Environment& environment);

  std::string_view scheduler;
  Starter starter = Starter::kSsh;
  HostList hosts;
  std::map<std::string, int> numbers;  // Of a host: its rank in Flux, or its component in Slurm.
  std::vector<std::string> pbs_lines;  // pbsdsh names a host by its line.
};

bool IsSameHost(std::string_view a, std::string_view b);
bool IsThisHost(std::string_view name);

}  // namespace limpid::tools

#include "base/hardware.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/descriptor.h"
#include "base/text.h"

namespace limpid::hardware {
namespace {

constexpr auto kTypes = std::to_array<std::string_view>(
    {"Machine", "Package", "NUMANode", "L3Cache", "L2Cache", "L1Cache", "Core", "PU"});

std::string Read(const std::string& path) {
  return std::string(Trim(ReadFile("/sys/devices/system/" + path, 1 << 16).value_or("")));
}

std::vector<int> ListIn(const std::string& path) {
  return ParseNumberList(Read(path), 1 << 20).value_or(std::vector<int>());
}

// The processors that share a resource with `processor`; none if there is no such resource.
std::vector<int> Sharing(const std::string& type, int processor) {
  const std::string directory = Cat("cpu/cpu", processor);
  if (type == "machine") return ListIn("cpu/possible");
  if (type == "package" || type == "socket")
    return ListIn(directory + "/topology/core_siblings_list");
  if (type == "core") return ListIn(directory + "/topology/thread_siblings_list");
  if (type == "pu" || type == "hwthread") return {processor};
  for (const int node : type == "numanode" ? ListIn("node/online") : std::vector<int>()) {
    std::vector<int> processors = ListIn(Cat("node/node", node, "/cpulist"));
    if (std::ranges::count(processors, processor) != 0) return processors;
  }
  for (int index = 0; type.ends_with("cache"); ++index) {
    const std::string cache = Cat(directory, "/cache/index", index);
    const std::string level = Read(cache + "/level");
    if (level.empty()) break;
    if (type == Cat("l", level, "cache")) return ListIn(cache + "/shared_cpu_list");
  }
  return {};
}

}  // namespace

std::span<const std::string_view> ResourceTypes() { return kTypes; }

std::optional<int> ResourceThatHolds(std::string_view type) {
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  std::vector<int> allowed;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &mask)) allowed.push_back(processor);
  }
  if (allowed.empty()) return std::nullopt;
  const std::vector<int> sharing = Sharing(Lowercase(type), allowed.front());
  if (!std::ranges::includes(sharing, allowed)) return std::nullopt;
  return sharing.front();
}

}  // namespace limpid::hardware

#include "base/processor_quota.h"

#include <algorithm>
#include <climits>

#include "base/descriptor.h"
#include "base/text.h"

namespace limpid {
namespace {

std::string Read(const std::string& path) { return ReadFile(path, 1 << 16).value_or(""); }

int64_t QuotaOf(const std::string& group, bool is_unified) {
  const std::string text =
      is_unified ? Read(group + "/cpu.max")
                 : Cat(Read(group + "/cpu.cfs_quota_us"), " ", Read(group + "/cpu.cfs_period_us"));
  const std::vector<std::string_view> words = Split(text, ' ');
  if (words.size() != 2) return INT_MAX;
  const int64_t time = ParseInteger(words[0]).value_or(0);
  const int64_t period = ParseInteger(words[1]).value_or(0);
  return time > 0 && period > 0 ? (time - 1) / period + 1 : INT_MAX;
}

}  // namespace

std::optional<int> ProcessorQuota(const std::string& root) {
  int64_t least = INT_MAX;
  const std::string groups = Read(root + "/proc/self/cgroup");
  // "0::/job", or in version 1 "4:cpu,cpuacct:/job".
  for (const std::string_view line : Split(groups, '\n')) {
    const size_t first = line.find(':') + 1;
    const size_t second = line.find(':', first);
    const std::string_view controllers = line.substr(first, second - first);
    if (!controllers.empty() && std::ranges::count(Split(controllers, ','), "cpu") == 0) continue;
    for (std::string_view path = line.substr(second + 1);; path = path.substr(0, path.rfind('/'))) {
      least = std::min(
          least, QuotaOf(Cat(root, "/sys/fs/cgroup/", controllers, path), controllers.empty()));
      if (path.size() <= 1 || path[0] != '/') break;
    }
  }
  return least == INT_MAX ? std::nullopt : std::optional(static_cast<int>(least));
}

}  // namespace limpid

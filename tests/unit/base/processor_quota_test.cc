#include "base/processor_quota.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace limpid {
namespace {

std::optional<int> QuotaWith(std::initializer_list<std::pair<const char*, const char*>> files) {
  const std::filesystem::path root = testing::TempDir() + "/root";
  std::filesystem::remove_all(root);
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text << "\n";
  }
  return ProcessorQuota(root);
}

TEST(ProcessorQuota, IsTheLeastOfAGroupAndThoseAroundIt) {
  EXPECT_EQ(QuotaWith({{"proc/self/cgroup", "0::/job/step"},
                       {"sys/fs/cgroup/job/step/cpu.max", "max 100000"},
                       {"sys/fs/cgroup/job/cpu.max", "250000 100000"},
                       {"sys/fs/cgroup/cpu.max", "800000 100000"}}),
            3);
  EXPECT_EQ(QuotaWith({{"proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/job"},
                       {"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "50000"},
                       {"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000"}}),
            1);
}

TEST(ProcessorQuota, IsNoneWithoutALimit) {
  EXPECT_EQ(QuotaWith({}), std::nullopt);
  EXPECT_EQ(QuotaWith({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "max 100000"}}),
            std::nullopt);
}

}  // namespace
}  // namespace limpid

#include "btl/sm/processor_claim.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace limpid::btl::sm {
namespace {

cpu_set_t Affinity() {
  cpu_set_t set{};
  sched_getaffinity(0, sizeof set, &set);
  return set;
}

class Homes : public testing::Test {
 protected:
  ~Homes() override { sched_setaffinity(0, sizeof allowed_, &allowed_); }

  static void BindHere() {
    cpu_set_t only{};
    CPU_SET(sched_getcpu(), &only);
    ASSERT_EQ(sched_setaffinity(0, sizeof only, &only), 0);
  }
  int64_t claimed() const {
    return std::ranges::count_if(claims_, [](const auto& claim) { return claim.load(); });
  }

  const cpu_set_t allowed_ = Affinity();
  ProcessorClaim::Claims claims_{};
};

TEST_F(Homes, TheSecondRankOnAProcessorMovesAndStaysUnbound) {
  if (CPU_COUNT(&allowed_) == 1) GTEST_SKIP() << "there is only one processor";
  // The kernel may part the two by itself, but not every time.
  bool has_moved = false;
  for (int attempt = 0; attempt < 100 && !has_moved; ++attempt) {
    ProcessorClaim first(claims_);
    ProcessorClaim second(claims_);
    EXPECT_FALSE(first.Settle());
    has_moved = second.Settle();
    EXPECT_EQ(claimed(), 2);
  }
  EXPECT_TRUE(has_moved);
  EXPECT_EQ(claimed(), 0);
  const cpu_set_t now = Affinity();
  EXPECT_TRUE(CPU_EQUAL(&now, &allowed_));
}

TEST_F(Homes, CrowdedRanksStartInBlocksAndStayUnbound) {
  std::vector<int> processors;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &allowed_)) processors.push_back(processor);
  }
  const int seats = 3 * CPU_COUNT(&allowed_);
  for (int seat = 0; seat < seats; ++seat) {
    bool has_arrived = false;  // The kernel may move it on at once, but not every time.
    for (int attempt = 0; attempt < 100 && !has_arrived; ++attempt) {
      JoinNeighbours(seat, seats);
      has_arrived = sched_getcpu() == processors[seat / 3];
    }
    EXPECT_TRUE(has_arrived) << seat;
  }
  const cpu_set_t now = Affinity();
  EXPECT_TRUE(CPU_EQUAL(&now, &allowed_));
}

TEST_F(Homes, ABoundRankStaysAndTakesOverFromASleeper) {
  BindHere();
  ProcessorClaim first(claims_);
  ProcessorClaim second(claims_);
  first.Settle();
  EXPECT_FALSE(second.Settle());
  first.Leave();
  EXPECT_EQ(claimed(), 0);
  EXPECT_FALSE(second.Settle());
  EXPECT_TRUE(claims_[sched_getcpu()]);
}

}  // namespace
}  // namespace limpid::btl::sm

#include "osc/regions.h"

#include <gtest/gtest.h>

namespace limpid::osc {
namespace {

TEST(Regions, NeighboursCoverARangeTogetherButNotAcrossAGap) {
  Regions regions;
  for (const Address start : {30, 10, 20, 50}) ASSERT_TRUE(regions.Attach({start, 10}));
  ASSERT_TRUE(regions.Attach({20, 0}));
  EXPECT_FALSE(regions.Attach({39, 2}));
  EXPECT_TRUE(regions.Cover(BytesAt(15, 25)));
  EXPECT_FALSE(regions.Cover(BytesAt(15, 26)));
  EXPECT_FALSE(regions.Cover(BytesAt(45, 10)));
  EXPECT_TRUE(regions.Overlap({45, 6}));
  EXPECT_FALSE(regions.Overlap({40, 10}));
  EXPECT_FALSE(regions.Detach(31));
  EXPECT_TRUE(regions.Detach(30));
  EXPECT_FALSE(regions.Cover(BytesAt(30, 1)));
}

}  // namespace
}  // namespace limpid::osc

#include "diag/trace_event.h"

#include <gtest/gtest.h>

namespace limpid {
namespace {

TEST(HeaderText, NumbersAreSpelledWhateverTheirBytes) {
  HeaderText headers;
  headers.Add(" tag=", 0);
  headers.Add(" at=", INT64_MIN);
  headers.Add(" access=put");
  headers.Add("*", 256);
  EXPECT_EQ(headers.Spelled().view(), "tag=0 at=-9223372036854775808 access=put*256");
  headers.Clear();
  EXPECT_EQ(headers.Spelled().view(), "");
}

TEST(HeaderText, NothingFollowsWhatDidNotFit) {
  HeaderText headers;
  for (int i = 0; i < 100; ++i) headers.Add(" n=", 1);
  headers.Add("x");
  EXPECT_TRUE(headers.Spelled().view().ends_with("n=1 n=1"));
}

}  // namespace
}  // namespace limpid

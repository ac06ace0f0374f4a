#include "tools/report/valgrind_reader.h"

#include <gtest/gtest.h>

namespace limpid::tools {
namespace {

constexpr std::string_view kOutput = R"(<?xml version="1.0"?>
<valgrindoutput><clientmsg><tid>1</tid><text>the program's own: a < b</text></clientmsg>
<error><unique>0x1</unique><tid>1</tid><kind>InvalidRead</kind><what>Invalid read of size 4</what>
  <stack><frame><ip>0x10</ip><obj>/app</obj><fn>main</fn><file>a.c</file><line>7</line></frame></stack>
</error>
)";

std::vector<Entry> Read(std::string_view xml, size_t piece) {
  Resolver resolver;
  ValgrindReader reader(0, 0, resolver);
  for (size_t done = 0; done < xml.size(); done += piece) reader.Add(xml.substr(done, piece));
  return reader.Take(true);
}

TEST(ValgrindReader, TheTextMayComeInAnyPiecesAndLackItsEnd) {
  for (size_t piece = 1; piece <= kOutput.size(); ++piece) {
    const std::vector<Entry> entries = Read(kOutput, piece);
    ASSERT_EQ(entries.size(), 1U) << piece;
    ASSERT_EQ(entries[0].steps.at(0).Place(), "a.c:7") << piece;
  }
}

TEST(ValgrindReader, AnErrorThatCannotBeReadStillCounts) {
  const std::vector<Entry> entries = Read("<error><what></kind></error>", 5);
  ASSERT_EQ(entries.size(), 1U);
  EXPECT_TRUE(entries[0].is_error);
}

}  // namespace
}  // namespace limpid::tools

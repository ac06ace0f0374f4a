#include <gtest/gtest.h>

#include <optional>

#include "base/annex.h"
#include "base/slot_table.h"
#include "base/text.h"

namespace limpid {
namespace {

TEST(Text, ParsesOnlyWholeNumbers) {
  EXPECT_EQ(ParseInteger("-12"), -12);
  for (const char* text : {"", "1x", " 1", "99999999999999999999"})
    EXPECT_FALSE(ParseInteger(text));
}

TEST(Text, NearestPrefersANameThatContainsTheWord) {
  const std::string_view names[] = {"btl", "osc", "btl_sm_eager_limit"};
  EXPECT_EQ(Nearest("eager_limit", names), "btl_sm_eager_limit");
  EXPECT_EQ(Nearest("ocs", names), "osc");
}

TEST(Annex, EachHasItsOwnValuesEvenAtTheAddressOfAnother) {
  std::optional<Annex> first(std::in_place);
  Annex second;
  EXPECT_EQ(first->Find<int>(), nullptr);
  first->Get<int>(1);
  EXPECT_EQ(second.Find<int>(), nullptr);
  EXPECT_EQ(second.Get<int>(2), 2);
  EXPECT_EQ(first->Get<int>(3), 1);
  first.emplace();
  EXPECT_EQ(first->Find<int>(), nullptr);
}

TEST(SlotTable, AStaleIdFindsNothing) {
  SlotTable<int> table;
  int object = 0;
  for (int generation = 0; generation < 600; ++generation) {
    const auto stale = table.Insert(&object);
    table.Erase(stale);
    const auto id = table.Insert(&object);
    EXPECT_EQ(table.Find(stale), nullptr);
    EXPECT_EQ(table.Find(id), &object);
    EXPECT_TRUE(id >= SlotTable<int>::kCapacity && id < 1U << 30);
    table.Erase(id);
  }
}

}  // namespace
}  // namespace limpid

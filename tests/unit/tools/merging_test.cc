#include <gtest/gtest.h>

#include "tools/report/baseline.h"
#include "tools/report/forms.h"

namespace limpid::tools {
namespace {

struct Call {
  const char* function;
  int line;
  const char* source = "call();";
};

Entry::Step StepAt(const std::vector<Call>& calls, int rank = 0,
                   const std::string& folder = "/home/a/") {
  Entry::Step step{"posted", {rank}, "MPI_Isend", "", {}};
  for (const Call& call : calls) {
    step.frames.push_back(std::make_shared<StackFrame>(
        SourceLocation{call.function, folder + "halo.c", call.line, {folder + "app", 0}},
        call.source));
  }
  return step;
}

Entry With(std::vector<Entry::Step> steps, Kind kind = Kind::kBufferChanged,
           const char* doubt = "") {
  Entry entry(kind, "summary", doubt);
  entry.steps = std::move(steps);
  return entry;
}

size_t Distinct(const std::vector<Entry>& all) {
  Entries entries;
  for (const Entry& entry : all) entries.Add(entry);
  return entries.all().size();
}

TEST(Merging, RepeatsAddUpTheirRanksAndAnErrorOutranksADoubt) {
  Entries entries;
  EXPECT_TRUE(entries.Add(With({StepAt({{"Send", 1}}, 0)}, Kind::kRmaRace, "Maybe.")));
  EXPECT_FALSE(entries.Add(With({StepAt({{"Send", 1}}, 2)}, Kind::kRmaRace)));
  const Entry& entry = entries.all().at(0);
  EXPECT_EQ(entry.count, 2);
  EXPECT_EQ(DescribeRanks(entry.Ranks()), "ranks 0, 2");
  EXPECT_TRUE(entry.is_error);
  EXPECT_FALSE(entry.advice.starts_with("Maybe."));
}

TEST(Merging, TheKindAndEveryCallerCount) {
  const Entry::Step step = StepAt({{"Send", 1}, {"Wrap", 5}, {"main", 9}});
  EXPECT_EQ(Distinct({With({step}), With({step}, Kind::kBufferFreed),
                      With({StepAt({{"Send", 1}, {"Wrap", 5}, {"main", 10}})})}),
            3U);
}

TEST(Merging, TheOrderOfStepsAndAsidesDoNot) {
  const Entry::Step a = StepAt({{"A", 1}});
  const Entry::Step b = StepAt({{"B", 2}});
  Entry::Step aside = StepAt({{"C", 3}});
  aside.is_aside = true;
  EXPECT_EQ(Distinct({With({a, b}), With({b, a}), With({a, b, aside})}), 1U);
}

TEST(Merging, RecursionDoesNotMultiplyButADispatcherDoesNotMerge) {
  EXPECT_EQ(Distinct({With({StepAt({{"Tree", 1}, {"main", 9}})}),
                      With({StepAt({{"Tree", 1}, {"Tree", 2}, {"main", 9}})}),
                      With({StepAt({{"Tree", 1}, {"Tree", 3}, {"Tree", 2}, {"main", 9}})})}),
            1U);
  EXPECT_EQ(Distinct({With({StepAt({{"Send", 1}, {"Run", 2}, {"A", 3}, {"Run", 2}})}),
                      With({StepAt({{"Send", 1}, {"Run", 2}, {"B", 4}, {"Run", 2}})})}),
            2U);
}

TEST(Merging, AFingerprintOutlastsMovesButNotEdits) {
  const std::string old = With({StepAt({{"Send", 1, "f(a, b);"}, {"main", 9}})}).Fingerprint();
  EXPECT_EQ(With({StepAt({{"Send", 7, " f(a,b);"}, {"main", 30}}, 3, "/ci/")}).Fingerprint(), old);
  EXPECT_NE(With({StepAt({{"Send", 1, "f(a, c);"}, {"main", 9}})}).Fingerprint(), old);
  EXPECT_NE(With({StepAt({{"Send", 1, "f(a, b);"}, {"Other", 9}})}).Fingerprint(), old);
}

TEST(Merging, ABaselineEntryExcusesOneFindingAndNoCopyOfIt) {
  Report earlier;
  earlier.entries = {With({StepAt({{"Send", 1}})}), With({StepAt({{"Mended", 5}})})};
  Report now;
  now.entries = {With({StepAt({{"Send", 2}})}), With({StepAt({{"Send", 3}})})};
  Baseline(earlier).Apply(now);
  EXPECT_EQ(now.known.size(), 1U);
  EXPECT_EQ(now.entries.size(), 1U);
  ASSERT_EQ(now.unused_baseline.size(), 1U);
  EXPECT_TRUE(now.unused_baseline[0].starts_with("buffer-changed at halo.c:5 "));
}

TEST(Merging, TheLeadIsTheUsersInnermostFrame) {
  Entry::Step step = StepAt({{"isend", 1}}, 0, "/usr/include/boost/");
  step.frames.push_back(StepAt({{"Exchange", 4}}).frames[0]);
  step.frames.push_back(StepAt({{"main", 9}}).frames[0]);
  EXPECT_EQ(step.Place(), "halo.c:4");
}

TEST(Names, AreShortenedToWhatOneWouldSay) {
  EXPECT_EQ(ShortName("std::vector<int> grid::Halo<a<b>>::Post<int>(int*, long) const"),
            "grid::Halo::Post");
  EXPECT_EQ(ShortName("(anonymous namespace)::Run(int)"), "Run");
  EXPECT_EQ(ShortName("Grid::operator<<(int)"), "Grid::operator<<");
  EXPECT_EQ(ShortName("<module>"), "<module>");
}

}  // namespace
}  // namespace limpid::tools

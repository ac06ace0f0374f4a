#include "tools/mpiexec/checking/stack_survey.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"

namespace limpid::tools {

StackSurvey::StackSurvey(std::set<int> ranks) : ranks_(std::move(ranks)), began_(Now()) {}

bool StackSurvey::IsOver() const {
  constexpr int64_t kPatience = 3 * kSecond;
  return Now() - began_ > kPatience ||
         std::ranges::all_of(ranks_, [&](int rank) { return stacks_.contains(rank); });
}

// A wait has the better stack, with Python's frames; but it may have ended since it was told.
const WaitState* StackSurvey::WaitOf(int rank, const std::map<int, WaitState>& waits,
                                     Resolver& resolver) const {
  constexpr int64_t kFresh = kSecond;  // A waiting rank reports several times in this time.
  const auto wait = waits.find(rank);
  if (wait == waits.end() || began_ - wait->second.observed > kFresh) return nullptr;
  if (!stacks_.contains(rank) || stacks_.at(rank) == 0) return &wait->second;
  const Frames now = resolver.Resolve(Finding::Step{"", {rank, stacks_.at(rank)}}).frames;
  const Frames then = resolver.Resolve(Finding::Step{"", {rank, wait->second.stack}}).frames;
  return now.empty() || then.empty() || now[0]->IsSameAs(*then[0]) ? &wait->second : nullptr;
}

std::vector<Entry::Step> StackSurvey::Steps(const std::map<int, WaitState>& waits,
                                            Resolver& resolver) const {
  Entry all;
  for (const int rank : ranks_) {
    const WaitState* wait = WaitOf(rank, waits, resolver);
    const StackId stack = wait != nullptr          ? wait->stack
                          : stacks_.contains(rank) ? stacks_.at(rank)
                                                   : 0;
    all.AddOrJoin(
        resolver.Resolve(Finding::Step{wait != nullptr ? "waits" : "runs",
                                       {rank, stack},
                                       stack == 0 ? "(its stack could not be had)" : ""}));
  }
  // A rank that differs from the crowd is the likeliest cause.
  std::ranges::stable_sort(all.steps, {},
                           [](const Entry::Step& step) { return step.ranks.size(); });
  return all.steps;
}

std::string StackSurvey::DescribeWaits(const std::map<int, WaitState>& waits,
                                       Resolver& resolver) const {
  constexpr int kMostRanks = 32;
  std::string text;
  const auto add = [&](const std::string& line) { text += Printable(line) + "\n"; };
  int count = 0;
  for (const int rank : ranks_) {
    if (++count > kMostRanks) break;
    const WaitState* wait = WaitOf(rank, waits, resolver);
    if (wait == nullptr) {
      add(Cat("limpid: rank ", rank, " is not waiting in MPI"));
      continue;
    }
    const Entry::Step step = resolver.Resolve(Finding::Step{"", {rank, wait->stack}});
    add(Cat("limpid: rank ", rank, " has waited ", (Now() - wait->began) / kSecond, " s in ",
            step.call, " at ", step.Place(), " ", wait->purpose));
    for (const auto* queue : {&wait->posted_receives, &wait->unreceived_messages}) {
      for (const std::string& line : *queue) add("    " + line);
    }
  }
  return text;
}

}  // namespace limpid::tools

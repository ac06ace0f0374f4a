#pragma once

#include <map>
#include <set>

#include "diag/wait_state.h"
#include "tools/report/resolver.h"

namespace limpid::tools {

// Where the ranks are at one moment, inside MPI or not.
class StackSurvey {
 public:
  explicit StackSurvey(std::set<int> ranks);

  void Add(int rank, StackId stack) { stacks_[rank] = stack; }
  // Whether all have answered, or have had their time.
  bool IsOver() const;

  // A step for each stack, with all the ranks that have it.
  std::vector<Entry::Step> Steps(const std::map<int, WaitState>& waits, Resolver& resolver) const;
  // A line for each of the first ranks, with what it waits for.
  std::string DescribeWaits(const std::map<int, WaitState>& waits, Resolver& resolver) const;

 private:
  const WaitState* WaitOf(int rank, const std::map<int, WaitState>& waits,
                          Resolver& resolver) const;

  std::set<int> ranks_;
  int64_t began_;
  std::map<int, StackId> stacks_;
};

}  // namespace limpid::tools

#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "diag/choices.h"

namespace limpid::tools {

// Which orders of a job are still to be tried. The next is an earlier run with one choice changed,
// in which all that did not depend on that choice stays. Every legal order is reached so, and one
// that a run has had is not tried again.
class OrderSearch {
 public:
  // What the ranks of a run told.
  void Add(const std::vector<ChoiceNote>& notes);
  // Nothing once all have been tried.
  std::optional<Choices> Next();

  // All that the latest run chose.
  const Choices& latest() const { return runs_.back().all; }
  // Whether some choices could not be steered.
  bool has_gaps() const { return has_gaps_; }

 private:
  struct Run {
    std::vector<ChoiceNote> made;  // By series and number.
    Choices all;
  };
  struct Change {
    const Run* run;
    size_t choice;
    int value;
  };

  static Choices Apply(const Change& change);

  std::deque<Run> runs_;
  // By how many were queued for the same call before, so that each call gets its turn early.
  std::multimap<int, Change> changes_;
  std::map<StackId, int> queued_;
  std::set<std::string> tried_;
  bool has_gaps_ = false;
};

}  // namespace limpid::tools

#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "diag/wait_state.h"

namespace limpid::tools {

// Who waits for whom, from what the ranks say during long waits. No time-out proves anything here.
//
// A set of ranks is deadlocked if each needs something that only ranks of the set could do, no
// fragment is under way among them, and there was an instant at which all were in those waits.
// Then none of them can be the first to go on.
class WaitGraph {
 public:
  struct Deadlock {
    std::set<int> ranks;
    std::vector<std::pair<int, int>> edges;
    std::set<int> causes;   // The ranks, less those that no stuck rank waits for in turn.
    bool may_grow = false;  // Others would belong to it, but have not been heard from since.
  };

  void Update(int rank, WaitState state) { states_[rank] = std::move(state); }
  const std::map<int, WaitState>& states() const { return states_; }

  // Ranks that poll or are steered are in none.
  std::optional<Deadlock> FindDeadlock() const;
  // The same with those that poll, if there is one, among the waits that went on from `start` to
  // `end`.
  std::optional<Deadlock> FindPollingHang(int64_t start, int64_t end) const;
  // Whether all of `ranks` so waited, with nothing under way, and one only because it is steered.
  bool IsStuckBySteering(const std::set<int>& ranks, int64_t start, int64_t end) const;

 private:
  // The ranks among `stuck` for which `rank` waits with no alternative.
  std::set<int> Blockers(int rank, const std::set<int>& stuck) const;
  std::set<int> WaitingThroughout(int64_t start, int64_t end) const;
  bool HasFragmentsUnderWay(int rank, const std::set<int>& stuck) const;
  // Of these, the most that block each other, whenever their waits were.
  std::set<int> StuckAmong(std::set<int> ranks) const;
  Deadlock Describe(const std::set<int>& stuck) const;

  std::map<int, WaitState> states_;
};

}  // namespace limpid::tools

#include "tools/mpiexec/checking/wait_graph.h"

#include <algorithm>

namespace limpid::tools {
namespace {

WaitState::Traffic TrafficWith(const WaitState& state, int peer) {
  const auto found = std::ranges::lower_bound(state.traffic, peer, {}, &WaitState::Traffic::peer);
  return found != state.traffic.end() && found->peer == peer ? *found
                                                             : WaitState::Traffic{peer, 0, 0};
}

bool HoldsAgainst(const WaitState& holder, const WaitState::Lock& wanted) {
  return std::ranges::any_of(holder.held_locks, [&](const WaitState::Lock& held) {
    return held.name == wanted.name && (held.exclusive || wanted.exclusive);
  });
}

}  // namespace

std::set<int> WaitGraph::Blockers(int rank, const std::set<int>& stuck) const {
  const WaitState& state = states_.at(rank);
  std::set<int> blockers;
  for (const std::vector<int>& need : state.needs) {
    if (!std::ranges::all_of(need, [&](int other) { return stuck.contains(other); })) continue;
    for (const int other : need) {
      if (other != rank || need.size() == 1) blockers.insert(other);
    }
  }
  for (const WaitState::Lock& wanted : state.wanted_locks) {
    for (const int other : stuck) {
      if (HoldsAgainst(states_.at(other), wanted)) blockers.insert(other);
    }
  }
  return blockers;
}

bool WaitGraph::HasFragmentsUnderWay(int rank, const std::set<int>& stuck) const {
  return std::ranges::any_of(states_.at(rank).traffic, [&](const WaitState::Traffic& ours) {
    if (!stuck.contains(ours.peer)) return false;
    const WaitState::Traffic theirs = TrafficWith(states_.at(ours.peer), rank);
    return ours.sent != theirs.received || ours.received != theirs.sent;
  });
}

std::optional<WaitGraph::Deadlock> WaitGraph::FindDeadlock() const {
  // Only waits that were seen after all others had begun are known to be simultaneous. An old
  // record is of a wait that has ended, so the latest beginning picks the present ones.
  int64_t latest_beginning = 0;
  for (const auto& [rank, state] : states_)
    latest_beginning = std::max(latest_beginning, state.began);
  Deadlock deadlock;
  std::set<int>& stuck = deadlock.ranks;
  for (const auto& [rank, state] : states_) {
    if (state.observed >= latest_beginning) stuck.insert(rank);
  }
  for (size_t before = 0; before != stuck.size();) {
    before = stuck.size();
    for (const int rank : std::set<int>(stuck)) {
      if (HasFragmentsUnderWay(rank, stuck) || Blockers(rank, stuck).empty()) stuck.erase(rank);
    }
  }
  if (stuck.empty()) return std::nullopt;
  for (const int rank : stuck) {
    for (const int blocker : Blockers(rank, stuck)) deadlock.edges.emplace_back(rank, blocker);
  }
  return deadlock;
}

}  // namespace limpid::tools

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

std::set<int> WaitGraph::StuckAmong(std::set<int> ranks) const {
  for (size_t before = 0; before != ranks.size();) {
    before = ranks.size();
    for (const int rank : std::set<int>(ranks)) {
      if (HasFragmentsUnderWay(rank, ranks) || Blockers(rank, ranks).empty()) ranks.erase(rank);
    }
  }
  return ranks;
}

WaitGraph::Deadlock WaitGraph::Describe(const std::set<int>& stuck) const {
  Deadlock deadlock{stuck, {}, stuck};
  for (const int rank : stuck) {
    for (const int blocker : Blockers(rank, stuck)) deadlock.edges.emplace_back(rank, blocker);
  }
  for (size_t before = 0; before != deadlock.causes.size();) {
    before = deadlock.causes.size();
    std::set<int> awaited;
    for (const auto& [from, to] : deadlock.edges) {
      if (deadlock.causes.contains(from)) awaited.insert(to);
    }
    deadlock.causes = std::move(awaited);
  }
  return deadlock;
}

std::set<int> WaitGraph::WaitingThroughout(int64_t start, int64_t end) const {
  std::set<int> ranks;
  for (const auto& [rank, state] : states_) {
    if (state.began <= start && state.observed >= end) ranks.insert(rank);
  }
  return ranks;
}

std::optional<WaitGraph::Deadlock> WaitGraph::FindPollingHang(int64_t start, int64_t end) const {
  std::set<int> waiting = WaitingThroughout(start, end);
  std::erase_if(waiting, [&](int rank) { return states_.at(rank).is_steered; });
  const auto polls = [&](int rank) { return states_.at(rank).is_polling; };
  if (std::ranges::none_of(waiting, polls)) return std::nullopt;
  const std::set<int> stuck = StuckAmong(std::move(waiting));
  return std::ranges::any_of(stuck, polls) ? std::optional(Describe(stuck)) : std::nullopt;
}

bool WaitGraph::IsStuckBySteering(const std::set<int>& ranks, int64_t start, int64_t end) const {
  return std::ranges::includes(WaitingThroughout(start, end), ranks) &&
         std::ranges::any_of(ranks, [&](int rank) { return states_.at(rank).is_steered; }) &&
         std::ranges::none_of(ranks, [&](int rank) { return HasFragmentsUnderWay(rank, ranks); });
}

std::optional<WaitGraph::Deadlock> WaitGraph::FindDeadlock() const {
  std::set<int> all;
  for (const auto& [rank, state] : states_) {
    if (!state.is_polling && !state.is_steered) all.insert(rank);
  }
  const std::set<int> suspects = StuckAmong(std::move(all));
  // Some records are of waits that have ended. If waits share an instant, the last to begin has
  // one.
  std::set<int64_t, std::greater<>> instants;
  for (const int rank : suspects) instants.insert(states_.at(rank).began);
  for (const int64_t instant : instants) {
    std::set<int> waiting;
    for (const int rank : suspects) {
      if (states_.at(rank).began <= instant && instant <= states_.at(rank).observed)
        waiting.insert(rank);
    }
    const std::set<int> stuck = StuckAmong(std::move(waiting));
    if (stuck.empty()) continue;
    Deadlock deadlock = Describe(stuck);
    deadlock.may_grow = stuck != suspects;
    return deadlock;
  }
  return std::nullopt;
}

}  // namespace limpid::tools

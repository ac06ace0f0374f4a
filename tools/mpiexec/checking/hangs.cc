#include "tools/mpiexec/checking/hangs.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace limpid::tools {

Entry DescribeHang(const WaitGraph& waits, const WaitGraph::Deadlock& hang, Resolver& resolver) {
  const bool polls =
      std::ranges::any_of(hang.ranks, [&](int rank) { return waits.states().at(rank).is_polling; });
  const bool is_one = hang.ranks.size() == 1;
  Entry entry(polls ? Kind::kPollingHang : Kind::kDeadlock,
              Cat(DescribeRanks(hang.ranks), is_one ? " is" : " are",
                  polls ? " polling or waiting for what can never come" : " deadlocked"));
  const auto add = [&](const Finding::Step& step, bool is_aside) {
    Entry::Step resolved = resolver.Resolve(step);
    resolved.is_aside = is_aside;
    entry.AddOrJoin(std::move(resolved));
  };
  // Those that only wait for the cycle are innocent, and come last.
  for (const bool is_cause : {true, false}) {
    for (const int rank : hang.ranks) {
      if (hang.causes.contains(rank) != is_cause) continue;
      const WaitState& state = waits.states().at(rank);
      const char* role = !is_cause ? "held up" : state.is_polling ? "polls" : "waits";
      std::string detail = state.purpose;
      for (const std::string& line : state.unreceived_messages) detail += "; has an " + line;
      add({role, {rank, state.stack}, detail}, !is_cause);
      for (const auto& [stack, purpose] : state.other_threads)
        add({role, {rank, stack}, purpose + ", in another thread"}, true);
      for (const StackId posted : is_cause ? state.requests : std::vector<StackId>())
        add({"posted", {rank, posted}}, true);
    }
  }
  entry.waits_for = hang.edges;
  return entry;
}

std::vector<Entry> DescribeSparedDeadlocks(const DependenceGraph& graph, Resolver& resolver) {
  using Cause = Dependence::Cause;
  constexpr std::array kRoles{"sent", "received", "waited", "called"};
  std::vector<Entry> entries;
  std::set<std::set<StackId>> known;
  for (DependenceGraph::Cycle& cycle : graph.FindCycles()) {
    std::ranges::sort(cycle, {}, [](const auto& edge) { return std::pair(edge.cause, edge.rank); });
    const Cause blocking = cycle[0].cause == Cause::kSend ? Cause::kSend : Cause::kCollective;
    std::set<StackId> stacks;
    for (const Dependence& edge : cycle) {
      if (edge.cause == blocking) stacks.insert(edge.stack);
    }
    if (stacks.empty() || !known.insert(stacks).second) continue;
    Entry& entry = entries.emplace_back(
        Kind::kNeedsBuffering, blocking == Cause::kSend
                                   ? "the job would deadlock if its sends were not buffered"
                                   : "the job would deadlock if its collectives synchronized");
    for (const auto& edge : cycle) {
      Entry::Step step = resolver.Resolve(
          Finding::Step{kRoles.at(static_cast<size_t>(edge.cause)), {edge.rank, edge.stack}});
      step.is_aside = edge.cause != blocking;
      entry.AddOrJoin(std::move(step));
    }
  }
  return entries;
}

}  // namespace limpid::tools

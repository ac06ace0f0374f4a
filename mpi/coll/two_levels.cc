#include "mpi/coll/two_levels.h"

#include <algorithm>

#include "mpi/coll/reducing.h"

namespace limpid::mpi::coll {
namespace {

// The root leads its host.
class Levels {
 public:
  Levels(Steps& steps, int root)
      : steps_(steps),
        hosts_(*steps.hosts()),
        leaders_(hosts_.leaders),
        top_(hosts_.host_of[root]) {
    leaders_[top_] = root;
  }

  bool is_leader() const { return own_leader() == steps_.rank(); }

  // Each runs a phase, with the rank that its root has there.
  void WithinHost(FunctionRef<void(int root)> phase) const {
    const std::vector<int>& ranks = hosts_.neighbours;
    Run(ranks, static_cast<int>(std::ranges::find(ranks, own_leader()) - ranks.begin()), phase);
  }
  void AmongLeaders(FunctionRef<void(int root)> phase) const {
    if (is_leader()) Run(leaders_, top_, phase);
  }

 private:
  int own_leader() const { return leaders_[hosts_.host_of[hosts_.neighbours.front()]]; }

  void Run(std::span<const int> ranks, int root, FunctionRef<void(int)> phase) const {
    const Steps::Among among(steps_, ranks);
    phase(root);
    steps_.Await();
  }

  Steps& steps_;
  const Hosts& hosts_;
  std::vector<int> leaders_;
  const int top_;
};

}  // namespace

void BarrierInTwoLevels(Steps& steps) {
  const Levels levels(steps, 0);
  levels.WithinHost([&](int leader) { Gather(steps, {}, {}, leader); });
  levels.AmongLeaders([&](int) { Barrier(steps); });
  levels.WithinHost([&](int leader) { Broadcast(steps, {}, leader); });
}

void BroadcastInTwoLevels(Steps& steps, Bytes data, int root) {
  const Levels levels(steps, root);
  const auto broadcast = [&](int from) { Broadcast(steps, data, from); };
  levels.AmongLeaders(broadcast);
  levels.WithinHost(broadcast);
}

void ReduceInTwoLevels(Steps& steps, ConstBytes mine, Bytes result, int root) {
  const Levels levels(steps, root);
  const Bytes sum =
      steps.rank() == root || !levels.is_leader() ? result : steps.Scratch(mine.size());
  levels.WithinHost([&](int leader) { Reduce(steps, mine, sum, leader); });
  levels.AmongLeaders([&](int top) { Reduce(steps, sum, result, top); });
}

void AllreduceInTwoLevels(Steps& steps, ConstBytes mine, Bytes result) {
  const Levels levels(steps, 0);
  levels.WithinHost([&](int leader) { Reduce(steps, mine, result, leader); });
  levels.AmongLeaders([&](int) { Allreduce(steps, result, result); });
  levels.WithinHost([&](int leader) { Broadcast(steps, result, leader); });
}

}  // namespace limpid::mpi::coll

#pragma once

#include "btl/sm/node.h"

namespace limpid::btl {

// Lets the ranks of a host run one at a time, in an order that follows from a seed. Since nothing
// else decides when a fragment is seen, that seed replays a run exactly. Debug build only.
class SerialScheduler : Pinned {
 public:
  // Collective. It returns on this rank's first turn.
  SerialScheduler(Job& job, sm::Node& node, int64_t seed);
  ~SerialScheduler() { Leave(); }

  bool is_running() const;

  // Perhaps lets another rank run, and returns on this one's next turn. If for long none has done
  // anything, the turns end, so that a deadlock is found in the usual way.
  void Yield(bool has_worked);

  // The others go on without this rank.
  void Leave();
  // From now on all ranks run freely.
  void EndForAll(std::string_view cause);

 private:
  struct Seat;
  struct Table;

  Seat& SeatOf(int rank) const;
  void PassOn();
  void Await() const;

  const int rank_;
  const int size_;
  Mapping mapping_;
  Table* table_ = nullptr;
  bool has_left_ = false;
};

}  // namespace limpid::btl

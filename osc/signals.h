#pragma once

#include <forward_list>
#include <span>

#include "mpi/comm/communicator.h"
#include "mpi/pml/transfer.h"
#include "osc/direct/shared_signals.h"

namespace limpid::osc {

// The empty messages of post, start, complete and wait, on a window's own communicator or,
// if `shared` is given, through that.
class Signals {
 public:
  enum class Kind : uint8_t { kPosted, kCompleted };

  Signals(const mpi::Communicator& comm, SharedSignals* shared) : comm_(comm), shared_(shared) {}

  void Send(Kind kind, std::span<const int> ranks);
  void Expect(Kind kind, std::span<const int> ranks);

  // Whether all have been sent and received.
  bool AreDone();

  void Wait(const char* purpose);

 private:
  const mpi::Communicator& comm_;
  SharedSignals* const shared_;
  std::vector<std::pair<Kind, int>> expected_;  // Through that.
  std::forward_list<mpi::pml::Send> sends_;
  std::forward_list<mpi::pml::Receive> receives_;
};

}  // namespace limpid::osc

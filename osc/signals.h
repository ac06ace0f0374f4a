#pragma once

#include <forward_list>
#include <span>

#include "mpi/comm/communicator.h"
#include "mpi/pml/transfer.h"

namespace limpid::osc {

// The empty messages of post, start, complete and wait, on a window's own communicator.
class Signals {
 public:
  enum class Kind : uint8_t { kPosted, kCompleted };

  explicit Signals(const mpi::Communicator& comm) : comm_(comm) {}

  void Send(Kind kind, std::span<const int> ranks);
  void Expect(Kind kind, std::span<const int> ranks);

  // Whether all have been sent and received.
  bool AreDone();

  void Wait(const char* purpose);

 private:
  const mpi::Communicator& comm_;
  std::forward_list<mpi::pml::Send> sends_;
  std::forward_list<mpi::pml::Receive> receives_;
};

}  // namespace limpid::osc

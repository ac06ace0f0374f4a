#pragma once

#include <cstdint>
#include <forward_list>
#include <memory>
#include <span>
#include <vector>

#include "mpi/coll/reduction.h"
#include "mpi/coll/schedule_checks.h"
#include "mpi/comm/communicator.h"
#include "mpi/datatype/lending.h"
#include "mpi/pml/transfer.h"

namespace limpid::mpi {

// One rank's part in a collective operation, written down first and run afterwards. Steps work on
// packed bytes, and run in order; sends and receives go on in the background until the next Await.
class Schedule : Pinned {
 public:
  explicit Schedule(const Team& team, const Reduction* reduction = nullptr);

  int rank() const { return team_.group.rank(); }
  int size() const { return team_.group.size(); }
  const Reduction& reduction() const { return *reduction_; }

  // The packed form of the user's buffers: the buffers themselves where that is possible. An
  // Output must be written in full.
  ConstBytes Input(const ConstBuffer& buffer);
  Bytes Output(std::span<const Buffer> buffers);
  Bytes Output(const Buffer& buffer) { return Output({&buffer, 1}); }
  Bytes Scratch(size_t size);

  // The output may overwrite the input, as the user has asked.
  void AllowInPlace(bool in_place) { in_place_ = in_place; }

  // For a rank that only relays: the standard orders nothing of its own before the others'
  // return, or nothing of theirs before its own.
  void RelayFromRoot() { gives_order_ = false; }
  void RelayToRoot() { takes_order_ = false; }

  // The user's buffer, if the message is exactly one, lets the debug build compare types.
  void Send(int peer, ConstBytes data, const ConstBuffer* typed = nullptr) {
    steps_.push_back({Action::kSend, peer, data, {}, {}, typed});
  }
  void Receive(int peer, Bytes data, const ConstBuffer* typed = nullptr) {
    steps_.push_back({Action::kReceive, peer, {}, {}, data, typed});
  }
  void Await() { steps_.push_back({Action::kAwait, 0, {}, {}, {}}); }
  void Copy(ConstBytes from, Bytes to);
  void Reduce(ConstBytes left, ConstBytes right, Bytes out) {
    steps_.push_back({Action::kReduce, 0, left, right, out});
  }

  // Runs to the end even if sizes do not match, so that no peer hangs, and then raises the error.
  void Run();

 private:
  enum class Action : uint8_t { kSend, kReceive, kAwait, kCopy, kReduce };

  struct Step {
    Action action;
    int peer;
    ConstBytes in;
    ConstBytes second_in;
    Bytes out;
    const ConstBuffer* typed = nullptr;
  };

  struct Delivery {
    [[no_unique_address]] LentOutput loan;
    Buffer destination;
    ConstBytes staged;  // Empty if the steps write to the destination itself.
  };

  void AllocateTransfers();
  bool Advance();
  void Start(const Step& step);
  bool Collect();
  void NoteSizes(int sender, Count sent, Count expected);
  void DescribeWait(WaitState& state) const;

  const Team team_;
  const Reduction* const reduction_;
  std::vector<Step> steps_;
  std::vector<ByteArray> scratch_;
  [[no_unique_address]] CheckedOnly<ScheduleChecks> checks_;
  std::forward_list<Delivery> deliveries_;

  size_t next_step_ = 0;
  std::unique_ptr<pml::Send[]> sends_;
  std::unique_ptr<pml::Receive[]> receives_;
  size_t sending_ = 0;
  size_t receiving_ = 0;
  std::optional<Error> mismatch_;
  bool in_place_ = false;
  bool gives_order_ = true;
  bool takes_order_ = true;
};

}  // namespace limpid::mpi

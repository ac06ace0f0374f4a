#pragma once

#include <cstdint>
#include <forward_list>
#include <optional>
#include <span>
#include <vector>

#include "base/annex.h"
#include "btl/progress.h"
#include "diag/wait_state.h"
#include "mpi/coll/reduction.h"
#include "mpi/coll/steps.h"
#include "mpi/comm/communicator.h"
#include "mpi/datatype/lending.h"
#include "mpi/pml/transfer.h"

namespace limpid::mpi {

// Steps that are written down once, with the user's buffers, and then run any number of times. In
// the optimized build, those of Duration::kThisCall are performed as they are written.
class Schedule final : public Steps, btl::Task, pml::Observer {
 public:
  explicit Schedule(const Team& team, Duration duration = Duration::kThisCall);
  ~Schedule() override;

  void set_reduction(const Reduction& reduction) {
    reduction_ = reduction;
    granularity = reduction.granularity();
    is_commutative = reduction.is_commutative();
    is_exact = reduction.is_exact();
  }

  // The packed form of the user's buffers: the buffers themselves where that is possible. They are
  // touched only while the schedule runs. An Output must be written in full.
  ConstBytes Input(const ConstBuffer& buffer);
  ConstBytes CopyOfInput(const ConstBuffer& buffer);
  Bytes Output(std::span<const Buffer> buffers);
  Bytes Output(const Buffer& buffer);

  // The output may overwrite the input, as the user has asked.
  void AllowInPlace(bool in_place) { in_place_ = in_place; }

  // For a rank that only relays: the standard orders nothing of its own before the others'
  // return, or nothing of theirs before its own.
  void RelayFromRoot() { gives_order_ = false; }
  void RelayToRoot() { takes_order_ = false; }
  bool gives_order() const { return gives_order_; }
  bool takes_order() const { return takes_order_; }
  Duration duration() const { return duration_; }

  using Steps::ReceiveFromPeer;
  using Steps::SendToPeer;
  void SendToPeer(int rank, const ConstBuffer& buffer) { SendToPeer(rank, Input(buffer), &buffer); }
  void ReceiveFromPeer(int rank, const Buffer& buffer) {
    ReceiveFromPeer(rank, Output(buffer), &buffer);
  }

  // A run goes to its end even if sizes do not match, so that no peer hangs; Deliver then raises
  // the error on `scope`. With Duration::kPending, any wait or test advances it.
  void Start();
  bool is_done() const { return next_step_ == steps_.size(); }
  void DescribeWait(WaitState& state) const;
  void Deliver(ErrorScope* scope = nullptr);

  // All of a run, for Duration::kThisCall.
  void Run();

  static Error SizeError(int sender, Count sent, Count expected);

  [[no_unique_address]] CheckedOnly<Annex> annex;

 private:
  // `staged` is empty if the steps use the user's memory itself.
  struct Source {
    ConstBuffer buffer;
    Ref<Datatype> type;
    Bytes staged;
    [[no_unique_address]] LentInput loan = {};
  };
  struct Delivery {
    Buffer buffer;
    Ref<Datatype> type;
    ConstBytes staged = {};
    Buffer destination = {};
    [[no_unique_address]] LentOutput loan = {};
  };

  bool acts_at_once() const { return !kChecked && duration_ == Duration::kThisCall; }
  void Add(const Step& step) override;
  void AwaitTransfers();
  bool CanWorkInPlace(const ConstBuffer& buffer) const;

  bool MayOverlap() const;
  void LendBuffers();
  void Advance() override;
  void OnDone() override;
  void Perform(const Step& step);
  void Combine(const Step& step);
  bool Collect();
  void NoteMismatch(const pml::Receive& receive);
  void StartSend(const Step& step);
  void StartReceive(const Step& step);

  const Ref<const Group> group_;
  const Ref<const Group> peer_group_;
  const pml::Context context_;
  const int tag_;
  const Duration duration_;
  std::optional<Reduction> reduction_;

  std::forward_list<Source> sources_;
  std::forward_list<Delivery> deliveries_;

  bool in_place_ = false;
  bool gives_order_ = true;
  bool takes_order_ = true;

  // Those under way, the latest first.
  std::forward_list<pml::Send> sends_;
  std::forward_list<pml::Receive> receives_;
  bool is_sealed_ = false;
  size_t next_step_ = 0;
  bool is_advancing_ = false;
  bool is_delivered_ = true;
  std::optional<Error> mismatch_;
};

}  // namespace limpid::mpi

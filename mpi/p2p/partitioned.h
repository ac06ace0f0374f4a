#pragma once

#include <memory>

#include "mpi/comm/communicator.h"
#include "mpi/datatype/lending.h"
#include "mpi/p2p/request.h"

// The two sides match once, when they are made, by a Greeting. It names a context of their own, in
// which each of the sender's partitions is a message with its number as the tag.
namespace limpid::mpi {

class PartitionedRequest : public Request {
 public:
  struct Arguments {
    Buffer buffer;  // All partitions.
    int partitions;
    int peer;  // May be MPI_PROC_NULL.
    int tag;
  };

  void Cancel() final { Refuse("is partitioned, and cannot be cancelled"); }
  void Abandon() final {
    if (!IsDone()) Refuse("is partitioned, and must be completed first");
    Deliver(MPI_STATUS_IGNORE);
  }

 protected:
  struct Greeting {
    pml::Context context;
    Count partitions;
    Count partition_size;
  };

  PartitionedRequest(const Arguments& arguments, Communicator& comm);

  // Raises an error unless the request is active and has that partition.
  void RequirePartition(int partition) const;
  Buffer Partition(int index) const {
    return arguments_.buffer.Block(index, arguments_.partitions);
  }

  const Arguments arguments_;
  const int process_;  // Of the peer, or MPI_PROC_NULL.

 private:
  const Ref<Datatype> type_;
};

// A partition is on loan from MPI_Pready to the completion of the request.
class PartitionedSend final : public PartitionedRequest {
 public:
  PartitionedSend(const Arguments& arguments, Communicator& comm);

  void MarkReady(int partition);

  void Start() override;
  bool IsDone() const override;
  void Deliver(MPI_Status* status) override;
  void DescribeWait(WaitState& state) const override;

 private:
  struct Part {
    pml::Send transfer;
    [[no_unique_address]] LentInput loan;
    bool is_ready = false;
  };

  const pml::Context context_ = Communicator::FreshContext() + 1;  // Not one for users' messages.
  const std::unique_ptr<Part[]> parts_;
  mutable int first_pending_ = 0;
};

// A partition is on loan from MPI_Start until the user learns that it has arrived.
class PartitionedReceive final : public PartitionedRequest {
 public:
  PartitionedReceive(const Arguments& arguments, Communicator& comm);
  ~PartitionedReceive() override;

  bool DeliverIfArrived(int partition);

  void Start() override;
  bool IsDone() const override;
  void Deliver(MPI_Status* status) override;
  void DescribeWait(WaitState& state) const override;

 private:
  class GreetingReceive;
  struct Part {
    Buffer destination;
    [[no_unique_address]] LentOutput loan;
    bool is_delivered = true;
  };

  void PostReceives();
  void DeliverPart(int partition);
  // The sender's partitions that hold some of this one: the first, and one past the last.
  std::pair<Count, Count> PiecesOf(int partition) const;
  Count sent_size() const { return greeting_->partitions * greeting_->partition_size; }

  Ref<GreetingReceive> handshake_;
  std::unique_ptr<Greeting> greeting_;
  const ByteArray staging_;  // Empty if the data goes straight to the user's buffer.
  const std::unique_ptr<Part[]> parts_;
  std::unique_ptr<pml::Receive[]> pieces_;
  mutable Count first_pending_ = 0;
};

}  // namespace limpid::mpi

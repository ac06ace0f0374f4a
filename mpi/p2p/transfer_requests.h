#pragma once

#include "base/list.h"
#include "base/recycled.h"
#include "mpi/p2p/operations.h"
#include "mpi/p2p/request.h"

namespace limpid::mpi {

// A request for one transfer. Once abandoned, it keeps itself alive until the transfer is done.
class TransferRequest : public Request, pml::Observer {
 protected:
  TransferRequest(Communicator& comm, Datatype& type, Life life)
      : Request(&comm, life), type_(&type) {}

  // For a request that is used again and again.
  TransferRequest() : Request(nullptr, Life::kOnce) {}
  void Adopt(Communicator& comm, Datatype& type) {
    set_scope(&comm);
    type_ = Ref(&type);
  }
  void Disown() {
    set_scope(nullptr);
    type_ = {};
  }

  const Communicator& comm() const { return *static_cast<Communicator*>(scope()); }
  void Outlive(pml::Transfer& transfer);

 private:
  class Orphans;

  // Ends the loan, without raising anything: nobody is left to tell.
  virtual void DeliverAbandoned() {}
  void OnDone() final;

  Ref<Datatype> type_;
  Link<TransferRequest> orphan_link_{this};
};

class SendRequest final : public TransferRequest, public Recycled<SendRequest> {
 public:
  SendRequest(const SendArguments& arguments, Communicator& comm, Life life)
      : TransferRequest(comm, arguments.buffer.type(), life), arguments_(arguments) {}

  void Start() override { operation_.Start(arguments_, comm(), Duration::kPending); }
  bool IsDone() const override { return operation_.transfer.done; }
  void Deliver(MPI_Status* status) override;
  void DescribeWait(WaitState& state) const override { operation_.DescribeWait(state); }
  void Cancel() override;
  void Abandon() override;

 private:
  const SendArguments arguments_;
  SendOperation operation_;
};

class ReceiveRequest final : public TransferRequest {
 public:
  ReceiveRequest(const Buffer& buffer, int source, int tag, Communicator& comm, Life life)
      : TransferRequest(comm, buffer.type(), life), buffer_(buffer), source_(source), tag_(tag) {}

  void Start() override { operation_.Start(buffer_, source_, tag_, comm(), Duration::kPending); }
  void StartWith(std::unique_ptr<pml::Message> message) {
    operation_.Start(buffer_, std::move(message), Duration::kPending);
  }
  bool IsDone() const override { return operation_.transfer.done; }
  void Deliver(MPI_Status* status) override { operation_.Deliver(status, scope()); }
  void DescribeWait(WaitState& state) const override { operation_.DescribeWait(state, comm()); }
  void Cancel() override;
  void Abandon() override {
    operation_.Abandon();
    Outlive(operation_.transfer);
  }

 private:
  void DeliverAbandoned() override { operation_.DeliverSilently(); }

  const Buffer buffer_;
  const int source_;
  const int tag_;
  ReceiveOperation operation_;
};

}  // namespace limpid::mpi

#pragma once

#include "mpi/comm/send_buffer.h"
#include "mpi/object/status.h"
#include "mpi/p2p/request.h"

// Requests that stand for several transfers.
namespace limpid::mpi {

// For the messages that are in a send buffer now.
class FlushRequest final : public Request {
 public:
  explicit FlushRequest(SendBuffer& buffer)
      : Request(nullptr, Life::kOnce), buffer_(&buffer), mark_(buffer.mark()) {}

  bool IsDone() const override { return buffer_->HasPassed(mark_); }
  void Deliver(MPI_Status* status) override { FillStatus(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0); }
  void DescribeWait(WaitState& state) const override { buffer_->DescribeWait(state); }

 private:
  const Ref<SendBuffer> buffer_;
  const uint64_t mark_;
};

// A send and a receive, with the status of the receive.
class ExchangeRequest final : public Request {
 public:
  ExchangeRequest(Request& send, Request& receive)
      : Request(nullptr, Life::kOnce), send_(&send), receive_(&receive) {}

  void Start() override { ForBoth(&Request::Start); }
  bool IsDone() const override { return send_->IsDone() && receive_->IsDone(); }
  void Deliver(MPI_Status* status) override {
    send_->Deliver(MPI_STATUS_IGNORE);
    receive_->Deliver(status);
  }
  void DescribeWait(WaitState& state) const override {
    if (!receive_->IsDone()) receive_->DescribeWait(state);
    if (!send_->IsDone()) send_->DescribeWait(state);
  }
  void Cancel() override { ForBoth(&Request::Cancel); }
  void Abandon() override { ForBoth(&Request::Abandon); }

 private:
  void ForBoth(void (Request::*action)()) const {
    (*send_.*action)();
    (*receive_.*action)();
  }

  const Ref<Request> send_;
  const Ref<Request> receive_;
};

}  // namespace limpid::mpi

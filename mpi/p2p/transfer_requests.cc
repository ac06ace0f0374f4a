#include "mpi/p2p/transfer_requests.h"

#include "mpi/events/requests.h"
#include "mpi/object/status.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

class TransferRequest::Orphans final : public Service {
 public:
  ~Orphans() override {
    requests.ForEach([](const TransferRequest& request) { request.Release(); });
  }

  List<TransferRequest> requests;
};

void TransferRequest::Outlive(pml::Transfer& transfer) {
  if (transfer.done) {
    DeliverAbandoned();
    return;
  }
  Retain();
  runtime().service<Orphans>().requests.PushBack(orphan_link_);
  transfer.observer = this;
}

void TransferRequest::OnDone() {
  DeliverAbandoned();
  orphan_link_.Unlink();
  Release();
}

void SendRequest::Deliver(MPI_Status* status) {
  operation_.Deliver();
  FillStatus(status, arguments_.dest == MPI_PROC_NULL ? MPI_PROC_NULL : MPI_ANY_SOURCE, MPI_ANY_TAG,
             0, operation_.transfer.cancelled);
}

void SendRequest::Cancel() {
  pml::Send& send = operation_.transfer;
  events::send_cancelling(send);
  runtime().sender.Cancel(send);
  // Its own rank answers at once, so a send that is still pending then can be received.
  while (!send.done && send.peer == runtime().job.rank() && runtime().network.Poll() != 0) {
  }
}

void SendRequest::Abandon() {
  operation_.loan.Waive();  // The program now learns of the end by other means.
  Outlive(operation_.transfer);
}

void ReceiveRequest::Cancel() { runtime().receiver.Cancel(operation_.transfer); }

}  // namespace limpid::mpi

#pragma once

#include <typeinfo>

#include "mpi/p2p/transfer_requests.h"

namespace limpid::mpi {

// MPI_Irecv's request in the optimized build. Programs use them by the million, so a finished one
// stays as it is for the next call.
class PlainReceive final : public TransferRequest {
 public:
  // `source` is not MPI_PROC_NULL.
  [[gnu::always_inline]] static MPI_Request Post(const Buffer& buffer, int source, int tag,
                                                 Communicator& comm) {
    if (first_spare_ == nullptr) AddSpare();
    PlainReceive& request = *first_spare_;
    const uint32_t handle = handles.Publish(request);
    first_spare_ = request.next_spare_;
    --spares_;
    request.Adopt(comm, buffer.type());
    pml::Receive& transfer = request.operation_.transfer;
    // A copy of the whole would load wider than the caller has just stored, and stall.
    transfer.buffer = {buffer.address(), buffer.count(), buffer.type()};
    runtime().receiver.Start(transfer, comm.Incoming(source, tag));
    return HandleCast<MPI_Request>(handle);
  }

  // Null for any other request.
  static PlainReceive* Cast(Request* request) {
    const bool is_one = request != nullptr && &typeid(*request) == &typeid(PlainReceive);
    return is_one ? static_cast<PlainReceive*>(request) : nullptr;
  }

  bool IsDone() const override { return operation_.transfer.done; }
  bool has_failed() const { return operation_.transfer.is_truncated(); }
  void Deliver(MPI_Status* status) override { operation_.Deliver(status, scope()); }
  void Cancel() override { runtime().receiver.Cancel(operation_.transfer); }
  void Abandon() override { Outlive(operation_.transfer); }

 private:
  PlainReceive() { operation_.transfer.done = true; }

  [[gnu::noinline]] static void AddSpare() { (new PlainReceive)->Dispose(); }

  [[gnu::hot]] void Dispose() override {
    constexpr int kMostSpares = 1024;
    if (spares_ == kMostSpares || !IsDone()) {
      delete this;
      return;
    }
    Disown();
    operation_.transfer.observer = nullptr;
    next_spare_ = std::exchange(first_spare_, this);
    ++spares_;
  }

  static inline PlainReceive* first_spare_ = nullptr;
  static inline int spares_ = 0;

  ReceiveOperation operation_;
  PlainReceive* next_spare_ = nullptr;
};

}  // namespace limpid::mpi

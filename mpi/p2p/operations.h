#pragma once

#include <cstdint>
#include <memory>

#include "mpi/comm/communicator.h"
#include "mpi/datatype/lending.h"
#include "mpi/object/status.h"
#include "mpi/pml/transfer.h"
#include "mpi/runtime/runtime.h"

// A user's send or receive: a transfer, and the loan of its buffer. Blocking calls keep one on the
// stack, and requests hold one. The peer may be MPI_PROC_NULL.
namespace limpid::mpi {

enum class SendMode : uint8_t { kStandard, kSynchronous, kBuffered };

struct SendArguments {
  ConstBuffer buffer;
  int dest;
  int tag;
  SendMode mode;
  const ConstBuffer* original = nullptr;  // If `buffer` is a packed copy.
  SendBuffer* space = nullptr;            // For kBuffered, in place of the attached one.
};

// What a receive or, without one, a probe is to match.
inline pml::Envelope PatternFor(pml::Receive* receive, int source, int tag,
                                const Communicator& comm, bool is_test = false) {
  const pml::Envelope wanted = comm.Incoming(source, tag);
  events::Search search{receive, comm, wanted, is_test, source};
  events::seeking_message(search);
  return {wanted.context, search.source, tag};
}

class SendOperation {
 public:
  void Start(const SendArguments& arguments, const Communicator& comm, Duration duration);

  // Once the transfer is done.
  void Deliver();

  void DescribeWait(WaitState& state) const;

  pml::Send transfer;
  [[no_unique_address]] LentInput loan;

 private:
  bool is_buffered_ = true;   // Or sent to nobody.
  bool is_ordering_ = false;  // Whether its end tells that the receive has been posted.
};

class ReceiveOperation {
 public:
  void Start(const Buffer& buffer, int source, int tag, const Communicator& comm,
             Duration duration) {
    if (source == MPI_PROC_NULL) {
      transfer.matched = comm.Incoming(MPI_PROC_NULL, MPI_ANY_TAG);
      transfer.done = true;
      return;
    }
    Begin(buffer, duration);
    runtime().receiver.Start(transfer, PatternFor(&transfer, source, tag, comm));
  }
  void Start(const Buffer& buffer, std::unique_ptr<pml::Message> message, Duration duration);

  // Once the transfer is done. Raises MPI_ERR_TRUNCATE on `scope`.
  void Deliver(MPI_Status* status, ErrorScope* scope) {
    DeliverSilently();
    FillStatus(status, transfer.matched.source, transfer.matched.tag, transfer.received_size(),
               transfer.cancelled);
    if (transfer.is_truncated()) RaiseTruncation(scope);
  }

  // The same, but with nobody to tell.
  void DeliverSilently() {
    if constexpr (kChecked) {
      const bool has_undefined = loan.End(transfer.received_size());
      const std::optional<Buffer> buffer = std::exchange(*undelivered_, std::nullopt);
      if (buffer && !transfer.cancelled)
        events::message_delivered({transfer, *buffer, has_undefined});
    }
  }

  // Nobody will wait for it.
  void Abandon() {
    if constexpr (kChecked) {
      if (*undelivered_) events::receive_abandoned(transfer);
    }
  }

  void DescribeWait(WaitState& state, const Communicator& comm) const;

  pml::Receive transfer;
  [[no_unique_address]] LentOutput loan;

 private:
  void Begin(const Buffer& buffer, Duration duration) {
    transfer.buffer = loan.Begin(buffer, duration);
    if constexpr (kChecked) *undelivered_ = buffer;
    events::receive_posting(transfer);
  }

  [[noreturn]] void RaiseTruncation(ErrorScope* scope) const;

  // The user's, with its datatype.
  [[no_unique_address]] CheckedOnly<std::optional<Buffer>> undelivered_;
};

// Adds the wait for a message that matches `pattern`.
void DescribeWaitForMessage(WaitState& state, const pml::Envelope& pattern,
                            const Communicator& comm);

// What MPI_Mprobe took out of the queue.
class MatchedMessage : public Object {
 public:
  using Handle = MPI_Message;
  static HandleTable handles;

  MatchedMessage(Communicator& its_comm, std::unique_ptr<pml::Message> its_message)
      : comm(&its_comm), message(std::move(its_message)) {}

  Ref<Communicator> comm;
  std::unique_ptr<pml::Message> message;
};

}  // namespace limpid::mpi

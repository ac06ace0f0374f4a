#include "mpi/p2p/operations.h"

#include "mpi/object/status.h"
#include "mpi/p2p/send_buffer.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

constinit HandleTable MatchedMessage::handles({"message", "MPI_MESSAGE_NULL", 296,
                                               MPI_ERR_REQUEST});

void SendOperation::Start(const SendArguments& arguments, const Communicator& comm, Term term) {
  transfer.done = true;
  if (arguments.dest == MPI_PROC_NULL) return;
  Runtime& state = runtime();
  transfer.peer = comm.group().JobRank(arguments.dest);
  transfer.envelope = comm.Outgoing(arguments.tag);
  transfer.data = loan.Begin(arguments.buffer, term, state.MustSendDefined(transfer.peer));
  transfer.synchronous = arguments.mode == SendMode::kSynchronous;
  if (arguments.mode == SendMode::kBuffered) {
    state.service<SendBuffer>().Send(transfer.peer, transfer.envelope, transfer.data);
  } else {
    state.sender.Start(transfer);
  }
  state.PollNowAndThen();
}

void ReceiveOperation::Start(const Buffer& buffer, int source, int tag, const Communicator& comm,
                             Term term) {
  if (source == MPI_PROC_NULL) {
    transfer.matched = comm.Incoming(MPI_PROC_NULL, MPI_ANY_TAG);
    transfer.done = true;
    return;
  }
  transfer.pattern = comm.Incoming(source, tag);
  transfer.buffer = loan.Begin(buffer, term);
  runtime().receiver.Start(transfer);
}

void ReceiveOperation::Start(const Buffer& buffer, std::unique_ptr<pml::Message> message,
                             Term term) {
  transfer.buffer = loan.Begin(buffer, term);
  runtime().receiver.Start(transfer, std::move(message));
}

void ReceiveOperation::Deliver(MPI_Status* status, ErrorScope* scope) {
  const pml::Envelope& matched = transfer.matched;
  loan.End(transfer.received_size());
  FillStatus(status, matched.source, matched.tag, transfer.received_size(), transfer.cancelled);
  if (transfer.is_truncated()) {
    throw Error(
        MPI_ERR_TRUNCATE,
        Cat("the message from rank ", matched.source, " with tag ", matched.tag, " has ",
            transfer.message_size, " bytes, but the receive buffer holds ", transfer.buffer.size()),
        scope);
  }
}

}  // namespace limpid::mpi

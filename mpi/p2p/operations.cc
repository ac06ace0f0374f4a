#include "mpi/p2p/operations.h"

namespace limpid::mpi {

namespace {

SendBuffer& AttachedBuffer(const Communicator& comm) {
  if (comm.send_buffer) return *comm.send_buffer;
  const Session* session = comm.group().session();
  if (session != nullptr && session->send_buffer) return *session->send_buffer;
  if (!SendBuffer::OfProcess())
    Raise(MPI_ERR_BUFFER, "no buffer is attached; call MPI_Buffer_attach first");
  return *SendBuffer::OfProcess();
}

}  // namespace

constinit HandleTable MatchedMessage::handles({"message", "MPI_MESSAGE_NULL", 296,
                                               MPI_ERR_REQUEST});

void SendOperation::Start(const SendArguments& arguments, const Communicator& comm,
                          Duration duration) {
  transfer.done = true;
  if (arguments.dest == MPI_PROC_NULL) return;
  Runtime& state = runtime();
  transfer.peer = comm.peers().Process(arguments.dest);
  transfer.envelope = comm.Outgoing(arguments.tag);
  transfer.data = loan.Begin(arguments.buffer, duration, state.MustSendDefined(transfer.peer));
  is_buffered_ = arguments.mode == SendMode::kBuffered;
  is_ordering_ = arguments.mode == SendMode::kSynchronous;
  transfer.synchronous = is_ordering_ || state.synchronizes();
  events::sending(transfer, arguments.original != nullptr ? *arguments.original : arguments.buffer);
  if (arguments.mode == SendMode::kBuffered) {
    (arguments.space != nullptr ? *arguments.space : AttachedBuffer(comm)).Send(transfer);
  } else {
    state.sender.Start(transfer);
  }
  state.PollNowAndThen();
}

void SendOperation::Deliver() {
  loan.End();
  if (!is_buffered_) events::send_ended(transfer);
  if (is_ordering_) events::synchronous_send_ended(transfer);
}

void SendOperation::DescribeWait(WaitState& state) const {
  if (transfer.done) return;
  state.needs.push_back({transfer.peer});
  if (state.purpose.empty())
    state.purpose = Cat("for rank ", transfer.peer, " to receive tag ", transfer.envelope.tag);
}

void DescribeWaitForMessage(WaitState& state, const pml::Envelope& pattern,
                            const Communicator& comm) {
  const std::span<const int> members = comm.peers().members();
  const auto senders =
      pattern.source == MPI_ANY_SOURCE ? members : members.subspan(pattern.source, 1);
  state.needs.emplace_back(senders.begin(), senders.end());
  if (state.purpose.empty())
    state.purpose = Cat("for a message ", pml::Describe(pattern), " on ", comm.Describe());
}

void ReceiveOperation::DescribeWait(WaitState& state, const Communicator& comm) const {
  if (transfer.entry.link.is_linked()) DescribeWaitForMessage(state, transfer.pattern, comm);
}

void ReceiveOperation::Start(const Buffer& buffer, std::unique_ptr<pml::Message> message,
                             Duration duration) {
  Begin(buffer, duration);
  runtime().receiver.Start(transfer, std::move(message));
}

void ReceiveOperation::RaiseTruncation(ErrorScope* scope) const {
  Error error(MPI_ERR_TRUNCATE,
              Cat("the message ", pml::Describe(transfer.matched), " has ", transfer.message_size,
                  " bytes, but the receive buffer holds ", transfer.buffer.size()),
              scope);
  events::message_truncated(transfer, error);
  throw Error(error);
}

}  // namespace limpid::mpi

#include "mpi/p2p/operations.h"

#include "memchecker/reporting.h"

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
  transfer.synchronous = is_ordering_ = arguments.mode == SendMode::kSynchronous;
  if constexpr (kChecked) {
    check::Checker& checker = check::Checker::Get();
    *transfer.label = checker.Stamp(
        transfer.peer, check::Signature::Of(arguments.original != nullptr ? *arguments.original
                                                                          : arguments.buffer));
    transfer.synchronous = is_ordering_ || checker.synchronizes();
  }
  if (arguments.mode == SendMode::kBuffered) {
    (arguments.space != nullptr ? *arguments.space : AttachedBuffer(comm)).Send(transfer);
  } else {
    state.sender.Start(transfer);
  }
  state.PollNowAndThen();
}

void SendOperation::Deliver() {
  loan.End();
  if constexpr (kChecked) {
    if (is_ordering_) check::Checker::Get().Acquire(transfer.peer_label->clock);
  }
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

Site ReceiveOperation::SenderSite() const {
  if constexpr (kChecked)
    return check::Checker::Get().sites.Lookup(transfer.sender, transfer.peer_label->facts.site);
  return {};
}

void ReceiveOperation::EndLoanAndCheck() {
  [[maybe_unused]] const bool has_undefined = loan.End(transfer.received_size());
  if constexpr (kChecked) {
    const std::optional<Unchecked> unchecked = std::exchange(*unchecked_, std::nullopt);
    if (!unchecked || transfer.cancelled) return;
    check::Checker::Get().Acquire(transfer.peer_label->clock);
    if (has_undefined) check::Checker::NoteUndefined(SenderSite());
    if (transfer.is_truncated()) return;
    const check::Signature& sent = transfer.peer_label->facts.signature;
    const auto expected = check::Signature::Of(unchecked->buffer, transfer.message_size);
    if (const auto severity = check::Mismatch(sent, expected)) {
      check::ReportMismatch(
          sent, expected, *severity,
          {{"sent", SenderSite()}, {"received", memchecker::SiteOf(unchecked->posted)}});
    }
  }
}

void ReceiveOperation::RaiseTruncation(ErrorScope* scope) const {
  const Error error(
      MPI_ERR_TRUNCATE,
      Cat("the message ", pml::Describe(transfer.matched), " has ", transfer.message_size,
          " bytes, but the receive buffer holds ", transfer.buffer.size()),
      scope);
  throw kChecked ? error.Explained("truncation", {"sent", SenderSite()}) : error;
}

}  // namespace limpid::mpi

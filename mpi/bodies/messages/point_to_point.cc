#include "mpi/api/point_to_point.h"

#include "mpi/api/arguments.h"
#include "mpi/bodies/messages/shortcuts.h"
#include "mpi/object/status.h"
#include "mpi/p2p/compound_requests.h"
#include "mpi/p2p/transfer_requests.h"
#include "mpi/runtime/runtime.h"

// A ready send is a standard send: the promise that its receive is posted buys nothing here.
namespace limpid::api {

using namespace mpi;

namespace {

void WaitFor(SendOperation& send) {
  WaitUntil([&] { return send.transfer.done; },
            [&](WaitState& state) { send.DescribeWait(state); });
  send.Deliver();
}

void SendAndWait(const SendArguments& arguments, const Communicator& comm) {
  SendOperation send;
  send.Start(arguments, comm, Duration::kThisCall);
  WaitFor(send);
}

void WaitAndDeliver(ReceiveOperation& receive, MPI_Status* status, Communicator& comm) {
  WaitUntil([&] { return receive.transfer.done; },
            [&](WaitState& state) { receive.DescribeWait(state, comm); });
  receive.Deliver(status, &comm);
}

void Exchange(const SendArguments& outgoing, const Buffer& recvbuf, int source, int recvtag,
              Communicator& comm, MPI_Status* status) {
  SendOperation send;
  ReceiveOperation receive;
  send.Start(outgoing, comm, Duration::kThisCall);
  receive.Start(recvbuf, source, recvtag, comm, Duration::kThisCall);
  WaitFor(send);
  WaitAndDeliver(receive, status, comm);
}

MPI_Request StartAndPublish(Request& request) {
  request.Start();
  return Publish(request);
}

MPI_Request StartSend(const SendArguments& arguments, Communicator& comm) {
  return StartAndPublish(*Make<SendRequest>(arguments, comm, Request::Life::kOnce));
}

MPI_Request PrepareSend(const SendArguments& arguments, Communicator& comm) {
  return Publish<Request>(*Make<SendRequest>(arguments, comm, Request::Life::kPersistent));
}

enum class Patience : uint8_t { kWait, kTest };

// Returns whether there is a message. If `handle` is given, it takes the message out of the queue.
bool ProbeFor(Patience patience, int source, int tag, Communicator& comm, MPI_Message* handle,
              MPI_Status* status) {
  if (source == MPI_PROC_NULL) {
    FillNullPeerStatus(status);
    if (handle != nullptr) *handle = MPI_MESSAGE_NO_PROC;
    return true;
  }
  pml::Receiver& receiver = runtime().receiver;
  const pml::Envelope pattern = PatternFor(nullptr, source, tag, comm, patience == Patience::kTest);
  const auto describe = [&](WaitState& state) { DescribeWaitForMessage(state, pattern, comm); };
  if (patience == Patience::kWait) {
    WaitUntil([&] { return receiver.Peek(pattern) != nullptr; }, describe);
  } else {
    runtime().progress.PollPolitely();
  }
  pml::Message* message = receiver.Peek(pattern);
  if (message == nullptr) {
    events::poll_failed(describe);
    if (handle != nullptr) *handle = MPI_MESSAGE_NULL;
    return false;
  }
  events::message_probed(message->offer);
  FillStatus(status, message->offer.envelope.source, message->offer.envelope.tag,
             message->offer.size);
  if (handle != nullptr) *handle = Publish(*Make<MatchedMessage>(comm, receiver.Claim(*message)));
  return true;
}

// Null for MPI_MESSAGE_NO_PROC.
Ref<MatchedMessage> TakeMatched(MPI_Message& handle) {
  if (handle == MPI_MESSAGE_NO_PROC) {
    handle = MPI_MESSAGE_NULL;
    return {};
  }
  Ref matched(&Resolve<MatchedMessage>(handle, "message"));
  Withdraw(*matched, handle);
  return matched;
}

}  // namespace

void Send(const ConstBuffer& buf, int dest, int tag, Communicator& comm) {
  SendAndWait({buf, dest, tag, SendMode::kStandard}, comm);
}

void Ssend(const ConstBuffer& buf, int dest, int tag, Communicator& comm) {
  SendAndWait({buf, dest, tag, SendMode::kSynchronous}, comm);
}

void Bsend(const ConstBuffer& buf, int dest, int tag, Communicator& comm) {
  SendAndWait({buf, dest, tag, SendMode::kBuffered}, comm);
}

void Rsend(const ConstBuffer& buf, int dest, int tag, Communicator& comm) {
  Send(buf, dest, tag, comm);
}

void Isend(const ConstBuffer& buf, int dest, int tag, Communicator& comm, MPI_Request& request) {
  request = StartSend({buf, dest, tag, SendMode::kStandard}, comm);
}

void Issend(const ConstBuffer& buf, int dest, int tag, Communicator& comm, MPI_Request& request) {
  request = StartSend({buf, dest, tag, SendMode::kSynchronous}, comm);
}

void Ibsend(const ConstBuffer& buf, int dest, int tag, Communicator& comm, MPI_Request& request) {
  request = StartSend({buf, dest, tag, SendMode::kBuffered}, comm);
}

void Irsend(const ConstBuffer& buf, int dest, int tag, Communicator& comm, MPI_Request& request) {
  Isend(buf, dest, tag, comm, request);
}

void Send_init(const ConstBuffer& buf, int dest, int tag, Communicator& comm,
               MPI_Request& request) {
  request = PrepareSend({buf, dest, tag, SendMode::kStandard}, comm);
}

void Ssend_init(const ConstBuffer& buf, int dest, int tag, Communicator& comm,
                MPI_Request& request) {
  request = PrepareSend({buf, dest, tag, SendMode::kSynchronous}, comm);
}

void Bsend_init(const ConstBuffer& buf, int dest, int tag, Communicator& comm,
                MPI_Request& request) {
  request = PrepareSend({buf, dest, tag, SendMode::kBuffered}, comm);
}

void Rsend_init(const ConstBuffer& buf, int dest, int tag, Communicator& comm,
                MPI_Request& request) {
  Send_init(buf, dest, tag, comm, request);
}

void Recv(const Buffer& buf, int source, int tag, Communicator& comm, MPI_Status* status) {
  ReceiveOperation receive;
  receive.Start(buf, source, tag, comm, Duration::kThisCall);
  WaitAndDeliver(receive, status, comm);
}

void Irecv(const Buffer& buf, int source, int tag, Communicator& comm, MPI_Request& request) {
  request = StartAndPublish(*Make<ReceiveRequest>(buf, source, tag, comm, Request::Life::kOnce));
}

void Recv_init(const Buffer& buf, int source, int tag, Communicator& comm, MPI_Request& request) {
  request =
      Publish<Request>(*Make<ReceiveRequest>(buf, source, tag, comm, Request::Life::kPersistent));
}

void Sendrecv(const ConstBuffer& sendbuf, int dest, int sendtag, const Buffer& recvbuf, int source,
              int recvtag, Communicator& comm, MPI_Status* status) {
  AnnounceBuffers(sendbuf, recvbuf);
  if (!kChecked && shortcut::Send(sendbuf, dest, sendtag, comm)) {
    Recv(recvbuf, source, recvtag, comm, status);
  } else {
    Exchange({sendbuf, dest, sendtag, SendMode::kStandard}, recvbuf, source, recvtag, comm, status);
  }
}

void Sendrecv_replace(const BufferArgument& buf, int dest, int sendtag, int source, int recvtag,
                      Communicator& comm, MPI_Status* status) {
  const Buffer outgoing = buf.CheckFor(dest);
  const Buffer incoming = buf.CheckFor(source);
  LentInput loan;
  const ByteArray copy(outgoing.size());
  loan.Begin(outgoing, Duration::kThisCall).Pack(0, copy.bytes());
  Exchange({ConstBuffer(copy.bytes()), dest, sendtag, SendMode::kStandard, &outgoing}, incoming,
           source, recvtag, comm, status);
}

void Isendrecv(const ConstBuffer& sendbuf, int dest, int sendtag, const Buffer& recvbuf, int source,
               int recvtag, Communicator& comm, MPI_Request& request) {
  const SendArguments outgoing{sendbuf, dest, sendtag, SendMode::kStandard};
  request = StartAndPublish(*Make<ExchangeRequest>(
      *Make<SendRequest>(outgoing, comm, Request::Life::kOnce),
      *Make<ReceiveRequest>(recvbuf, source, recvtag, comm, Request::Life::kOnce)));
}

void Isendrecv_replace(const BufferArgument& buf, int dest, int sendtag, int source, int recvtag,
                       Communicator& comm, MPI_Request& request) {
  const Buffer incoming = buf.CheckFor(source);
  const Ref space = Make<SendBuffer>(MPI_BUFFER_AUTOMATIC, 0);
  SendAndWait({buf.CheckFor(dest), dest, sendtag, SendMode::kBuffered, nullptr, space.get()}, comm);
  request = StartAndPublish(*Make<ExchangeRequest>(
      *Make<FlushRequest>(*space),
      *Make<ReceiveRequest>(incoming, source, recvtag, comm, Request::Life::kOnce)));
}

void Probe(int source, int tag, Communicator& comm, MPI_Status* status) {
  ProbeFor(Patience::kWait, source, tag, comm, nullptr, status);
}

void Iprobe(int source, int tag, Communicator& comm, int& flag, MPI_Status* status) {
  flag = ProbeFor(Patience::kTest, source, tag, comm, nullptr, status);
}

void Mprobe(int source, int tag, Communicator& comm, MPI_Message& message, MPI_Status* status) {
  ProbeFor(Patience::kWait, source, tag, comm, &message, status);
}

void Improbe(int source, int tag, Communicator& comm, int& flag, MPI_Message& message,
             MPI_Status* status) {
  flag = ProbeFor(Patience::kTest, source, tag, comm, &message, status);
}

void Mrecv(const Buffer& buf, MPI_Message& message, MPI_Status* status) {
  const Ref<MatchedMessage> matched = TakeMatched(message);
  if (!matched) {
    FillNullPeerStatus(status);
    return;
  }
  ReceiveOperation receive;
  receive.Start(buf, std::move(matched->message), Duration::kThisCall);
  WaitAndDeliver(receive, status, *matched->comm);
}

void Imrecv(const Buffer& buf, MPI_Message& message, MPI_Request& request) {
  const Ref<MatchedMessage> matched = TakeMatched(message);
  if (!matched) {
    Irecv(buf, MPI_PROC_NULL, MPI_ANY_TAG, Communicator::Alone(), request);
    return;
  }
  const Ref receive =
      Make<ReceiveRequest>(buf, MPI_ANY_SOURCE, MPI_ANY_TAG, *matched->comm, Request::Life::kOnce);
  receive->StartWith(std::move(matched->message));
  request = Publish<Request>(*receive);
}

}  // namespace limpid::api

#include "mpi/pml/receiver.h"

#include <algorithm>

#include "btl/sm/assist_request.h"
#include "mpi/events/messages.h"
#include "mpi/pml/sender.h"
#include "mpi/pml/wire.h"

namespace limpid::mpi::pml {
namespace {

Envelope Completed(Envelope envelope, int sender) {
  if (!IsPointToPoint(envelope.context)) envelope.source = sender;
  return envelope;
}

void NoteMatch(Receive& receive, Envelope envelope, int sender, Count size) {
  receive.matched = envelope;
  receive.sender = sender;
  receive.message_size = size;
  receive.to_move = std::min(size, receive.buffer.size());
}

Offer ReadOffer(int source, btl::Tag tag, btl::Reader& reader) {
  const wire::Offer header = tag == btl::tags::kEager
                                 ? wire::Offer{reader.Read<Envelope>(), 0, 0, 0, 0}
                                 : reader.Read<wire::Offer>();
  if (header.size < 0) Fail("rank ", source, " offered a message of negative size");
  Offer offer{source,         header.envelope, header.size, header.send_id,
              header.address, header.key,      {},          {}};
  offer.envelope = Completed(offer.envelope, source);
  offer.label.Read(reader);
  offer.payload = reader.rest();
  if (tag == btl::tags::kEager) offer.size = std::ssize(offer.payload);
  return offer;
}

template <class Header>
void Answer(btl::Endpoint& endpoint, btl::Tag tag, const Header& header, const Label& label) {
  endpoint.Send(tag, sizeof header + label.wire_size(),
                [&](std::byte* to) { label.Write(btl::WriteHeader(to, header)); });
}

}  // namespace

Receiver::Receiver(btl::Network& network, const Parameters& parameters, const Sender& sender)
    : network_(network),
      sender_(sender),
      unexpected_limit_(parameters.Size(Parameter::kUnexpectedLimit)) {
  for (const btl::Tag tag : {btl::tags::kEager, btl::tags::kOffer, btl::tags::kHead,
                             btl::tags::kData, btl::tags::kCancel}) {
    network.Listen(tag, this);
  }
}

[[gnu::hot]] void Receiver::Start(Receive& receive, Message& message) {
  Accept(receive, Claim(message)->offer, false);
}

void Receiver::Start(Receive& receive, std::unique_ptr<Message> message) {
  receive.done = receive.cancelled = false;
  Accept(receive, message->offer, false);
}

void Receiver::Cancel(Receive& receive) {
  if (!receive.entry.link.is_linked()) return;
  matcher_.Unpost(receive);
  events::receive_unposted(receive);
  receive.matched = {receive.pattern.context, MPI_ANY_SOURCE, MPI_ANY_TAG};
  receive.message_size = receive.to_move = 0;
  receive.cancelled = true;
  receive.Finish();
}

[[gnu::hot]] std::unique_ptr<Message> Receiver::Claim(Message& message) {
  std::unique_ptr<Message> claimed = matcher_.Take(message);
  if (!throttled_.empty() && matcher_.unexpected_bytes() <= unexpected_limit_ / 2) {
    for (const int peer : std::exchange(throttled_, {})) {
      network_.endpoint(peer).Send(btl::tags::kThrottle, uint32_t{0});
    }
  }
  return claimed;
}

// A small message that is expected goes straight from the transport to its buffer.
[[gnu::flatten, gnu::hot]] void Receiver::OnFragment(int source, btl::Tag tag,
                                                     ConstBytes fragment) {
  if (!kChecked && tag == btl::tags::kEager && witness == nullptr) [[likely]] {
    btl::Reader reader(fragment);
    const Envelope envelope = Completed(reader.Read<Envelope>(), source);
    if (Receive* receive = matcher_.TakeReceive(envelope)) {
      NoteMatch(*receive, envelope, source, std::ssize(reader.rest()));
      receive->buffer.Unpack(0, reader.rest().first(receive->to_move));
      receive->Finish();
    } else {
      Keep({source, envelope, std::ssize(reader.rest()), 0, 0, 0, reader.rest(), {}});
    }
  } else {
    OnAnyFragment(source, tag, fragment);
  }
}

[[gnu::noinline]] void Receiver::OnAnyFragment(int source, btl::Tag tag, ConstBytes fragment) {
  btl::Reader reader(fragment);
  if (tag == btl::tags::kData) {
    const auto header = reader.Read<wire::Data>();
    OnData(header.id, reader.rest());
  } else if (tag == btl::tags::kHead) {
    reader.Read<wire::Data>();
    if (const uint32_t taker = HeadTakerOf(source)) OnData(taker, reader.rest());
  } else if (tag != btl::tags::kCancel) {
    HeadTakerOf(source) = 0;
    OnOffer(ReadOffer(source, tag, reader));
  } else if (Message* message = matcher_.FindMessage(source, reader.Read<uint32_t>())) {
    Answer(network_.endpoint(source), btl::tags::kDone,
           wire::Done{Claim(*message)->offer.send_id, 1}, {});
  }
}

void Receiver::OnOffer(const Offer& offer) {
  Receive* receive = matcher_.TakeReceive(offer.envelope);
  if (witness != nullptr) witness->OnArrival(offer, receive != nullptr);
  if (receive != nullptr) {
    Accept(*receive, offer, true);
  } else {
    Keep(offer);
  }
}

[[gnu::noinline, gnu::hot]] void Receiver::Keep(const Offer& offer) {
  matcher_.Keep(offer);
  if (matcher_.unexpected_bytes() > unexpected_limit_ && throttled_.insert(offer.peer).second) {
    network_.endpoint(offer.peer).Send(btl::tags::kThrottle, uint32_t{1});
  }
}

void Receiver::OnData(uint64_t receive_id, ConstBytes data) {
  Receive* receive = streaming_.Find(receive_id);
  if (receive == nullptr || std::ssize(data) > receive->to_move - receive->moved) {
    Fail("a peer sent data that no receive asked for");
  }
  receive->buffer.Unpack(receive->moved, data);
  receive->moved += std::ssize(data);
  if (receive->moved == receive->to_move) {
    streaming_.Erase(receive->id);
    receive->Finish();
  }
}

[[gnu::hot]] void Receiver::Accept(Receive& receive, const Offer& offer, bool was_expected) {
  NoteMatch(receive, offer.envelope, offer.peer, offer.size);
  receive.peer_label = offer.label;
  events::receive_unposted(receive);
  if (receive.to_move <= std::ssize(offer.payload)) {
    receive.buffer.Unpack(0, offer.payload.first(receive.to_move));
  } else if (TryStartReading(receive, offer)) {
    return;
  } else if (!TryCopyFromSender(receive, offer)) {
    receive.moved = 0;
    receive.id = streaming_.Insert(&receive);
    const bool takes_head = was_expected && !receive.is_truncated();
    if (takes_head) HeadTakerOf(offer.peer) = receive.id;
    Answer(network_.endpoint(offer.peer), btl::tags::kClearToSend,
           wire::ClearToSend{offer.send_id, receive.id, receive.to_move, takes_head ? 1U : 0U},
           receive.label);
    return;
  }
  if (offer.send_id != 0) {
    Answer(network_.endpoint(offer.peer), btl::tags::kDone, wire::Done{offer.send_id, 0},
           receive.label);
  }
  receive.Finish();
}

// Fetches a message by RDMA, and then deletes itself.
class Receiver::Reading final : public btl::RemoteMemory::Completion {
 public:
  Reading(btl::Endpoint& sender, Receive& receive, uint32_t send_id)
      : sender_(sender), receive_(receive), send_id_(send_id) {}

  void OnComplete() override {
    if (--pending != 0) return;
    receive_.pinned.reset();
    Answer(sender_, btl::tags::kDone, wire::Done{send_id_, 0}, receive_.label);
    receive_.Finish();
    delete this;
  }

  int pending = 0;

 private:
  btl::Endpoint& sender_;
  Receive& receive_;
  const uint32_t send_id_;
};

bool Receiver::TryStartReading(Receive& receive, const Offer& offer) {
  using btl::RemoteMemory;
  RemoteMemory* adapter = network_.remote_memory();
  if (adapter == nullptr || offer.address == 0 || network_.IsNear(offer.peer) ||
      !receive.buffer.is_contiguous() || adapter->PathTo(offer.peer) != RemoteMemory::Path::kOpen) {
    return false;
  }
  const Bytes local = receive.buffer.Span().first(receive.to_move);
  receive.pinned = adapter->Register(local, RemoteMemory::Access::kOwnWrite);
  if (!receive.pinned) return false;
  ++rdma_messages_;
  auto* reading = new Reading(network_.endpoint(offer.peer), receive, offer.send_id);
  for (size_t done = 0; done < local.size(); done += RemoteMemory::kLargestOperation) {
    const Bytes part =
        local.subspan(done, std::min(local.size() - done, RemoteMemory::kLargestOperation));
    ++reading->pending;
    adapter->Post(offer.peer,
                  {RemoteMemory::Operation::Kind::kRead, part, receive.pinned->local_key,
                   offer.address + done, offer.key},
                  *reading);
  }
  return true;
}

bool Receiver::TryCopyFromSender(const Receive& receive, const Offer& offer) {
  btl::sm::Node& node = network_.node();
  if (offer.address == 0 || !network_.IsNear(offer.peer)) return false;
  if (offer.peer == node.rank()) {
    receive.buffer.Unpack(0, BytesAt(offer.address, receive.to_move));
    return true;
  }
  if (!receive.buffer.is_contiguous() || !node.CanAttach(offer.peer)) return false;
  // In an exchange, the peer has a copy of its own to make.
  const auto copy = sender_.HasOfferFor(offer.peer) ? btl::sm::CopyAlone : btl::sm::CopyTogether;
  return copy(node, offer.peer, btl::sm::CrossMemoryCopy::Direction::kRead,
              receive.buffer.Span().first(receive.to_move), offer.address);
}

}  // namespace limpid::mpi::pml

#include "mpi/pml/receiver.h"

#include <algorithm>

#include "btl/sm/cross_memory_copy.h"
#include "mpi/pml/wire.h"

namespace limpid::mpi::pml {

Receiver::Receiver(btl::Network& network, const Parameters& parameters, int job_size)
    : network_(network),
      unexpected_limit_(parameters.Size(Parameter::kUnexpectedLimit)),
      is_throttled_(job_size) {
  for (const btl::Tag tag : {wire::kEager, wire::kOffer, wire::kData, wire::kCancel}) {
    network.Listen(tag, this);
  }
}

void Receiver::Start(Receive& receive) {
  if (Message* message = Peek(receive.pattern)) {
    Start(receive, Claim(*message));
    return;
  }
  receive.done = receive.cancelled = false;
  matcher_.Post(receive);
}

void Receiver::Start(Receive& receive, std::unique_ptr<Message> message) {
  receive.done = receive.cancelled = false;
  Accept(receive, message->offer);
}

void Receiver::Cancel(Receive& receive) {
  if (!receive.entry.link.is_linked()) return;
  matcher_.Unpost(receive);
  receive.matched = {receive.pattern.context, MPI_ANY_SOURCE, MPI_ANY_TAG};
  receive.message_size = receive.to_move = 0;
  receive.cancelled = true;
  receive.Finish();
}

std::unique_ptr<Message> Receiver::Claim(Message& message) {
  std::unique_ptr<Message> claimed = matcher_.Take(message);
  if (!throttled_.empty() && matcher_.unexpected_bytes() <= unexpected_limit_ / 2) {
    for (const int peer : std::exchange(throttled_, {})) {
      is_throttled_[peer] = false;
      network_.endpoint(peer).Send(wire::kThrottle, uint32_t{0});
    }
  }
  return claimed;
}

void Receiver::OnFragment(int source, btl::Tag tag, ConstBytes fragment) {
  btl::Reader reader(fragment);
  if (tag == wire::kEager) {
    const auto envelope = reader.Read<Envelope>();
    OnOffer({source, envelope, std::ssize(reader.rest()), 0, 0, reader.rest()});
  } else if (tag == wire::kData) {
    OnData(reader);
  } else if (tag == wire::kOffer) {
    const auto offer = reader.Read<wire::Offer>();
    if (offer.size < 0) Fail("rank ", source, " offered a message of negative size");
    OnOffer({source, offer.envelope, offer.size, static_cast<uint32_t>(offer.send_id),
             offer.address, reader.rest()});
  } else if (Message* message = matcher_.FindMessage(source, reader.Read<uint32_t>())) {
    network_.endpoint(source).Send(wire::kDone, wire::Done{Claim(*message)->offer.send_id, 1});
  }
}

void Receiver::OnOffer(const Offer& offer) {
  if (Receive* receive = matcher_.TakeReceive(offer.envelope)) {
    Accept(*receive, offer);
    return;
  }
  matcher_.Keep(offer);
  if (matcher_.unexpected_bytes() > unexpected_limit_ && !is_throttled_[offer.peer]) {
    is_throttled_[offer.peer] = true;
    throttled_.push_back(offer.peer);
    network_.endpoint(offer.peer).Send(wire::kThrottle, uint32_t{1});
  }
}

void Receiver::OnData(btl::Reader& reader) {
  Receive* receive = streaming_.Find(reader.Read<wire::Data>().receive_id);
  const ConstBytes data = reader.rest();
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

void Receiver::Accept(Receive& receive, const Offer& offer) {
  receive.matched = offer.envelope;
  receive.message_size = offer.size;
  receive.to_move = std::min(offer.size, receive.buffer.size());
  if (receive.to_move <= std::ssize(offer.payload)) {
    receive.buffer.Unpack(0, offer.payload.first(receive.to_move));
  } else if (!TryCopyFromSender(receive, offer)) {
    receive.moved = 0;
    receive.id = streaming_.Insert(&receive);
    network_.endpoint(offer.peer)
        .Send(wire::kClearToSend, wire::ClearToSend{offer.send_id, receive.id, receive.to_move});
    return;
  }
  if (offer.send_id != 0) {
    network_.endpoint(offer.peer).Send(wire::kDone, wire::Done{offer.send_id, 0});
  }
  receive.Finish();
}

bool Receiver::TryCopyFromSender(const Receive& receive, const Offer& offer) {
  btl::sm::Node& node = network_.node();
  if (offer.address == 0) return false;
  if (offer.peer == node.rank()) {
    receive.buffer.Unpack(0, BytesAt(offer.address, receive.to_move));
    return true;
  }
  if (!receive.buffer.is_contiguous() || !node.CanAttach(offer.peer)) return false;
  using btl::sm::CrossMemoryCopy;
  CrossMemoryCopy copy(node.post(offer.peer).card.process, CrossMemoryCopy::Direction::kRead);
  copy.Add(receive.buffer.Span().first(receive.to_move), offer.address);
  return copy.Finish();
}

}  // namespace limpid::mpi::pml

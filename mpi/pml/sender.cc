#include "mpi/pml/sender.h"

#include <algorithm>

#include "btl/debug/instruments.h"
#include "mpi/pml/decoding.h"

namespace limpid::mpi::pml {
namespace {

Count PieceOf(Count most) {
  if constexpr (kChecked) return btl::Instruments::Get().PieceOf(most);
  return most;
}

Count EagerLimit(const Parameters& parameters) {
  if constexpr (kChecked) {
    const btl::Chaos* chaos = btl::Instruments::Get().chaos.get();
    if (chaos != nullptr && chaos->forbids_buffering()) return 0;
  }
  const Count limit = parameters.Size(Parameter::kEagerLimit);
  return limit == 0 ? 0 : PieceOf(limit);
}

}  // namespace

Sender::Sender(btl::Network& network, const Parameters& parameters)
    : network_(network), eager_limit_(EagerLimit(parameters)) {
  if constexpr (kChecked) NameFragments();
  for (const btl::Tag tag : {btl::tags::kClearToSend, btl::tags::kDone, btl::tags::kThrottle}) {
    network.Listen(tag, this);
  }
}

Sender::Peer& Sender::AddPeer(int peer) {
  if (peer >= std::ssize(peers_)) peers_.resize(peer + 1);
  return *(peers_[peer] = std::make_unique<Peer>(network_.endpoint(peer)));
}

std::vector<int> Sender::PeersWithOffers() const {
  std::vector<int> peers;
  for (const Send* send : offered_.All()) peers.push_back(send->peer);
  return peers;
}

void Sender::Start(Send& send) {
  send.done = send.cancelled = false;
  send.receive_id = 0;
  if (!send.synchronous && TrySendEagerly(send.peer, send.envelope, send.data, send.label)) {
    send.Finish();
  } else {
    Enqueue(send);
  }
}

void Sender::Cancel(Send& send) {
  if (send.done || send.receive_id != 0) return;
  if (send.link.is_linked()) {  // Nothing of it has left.
    send.cancelled = true;
    Finish(send);
  } else {
    network_.endpoint(send.peer).Send(btl::tags::kCancel, send.id);
  }
}

bool Sender::TryToPin(Send& send) {
  using btl::RemoteMemory;
  RemoteMemory* adapter = network_.remote_memory();
  if (!send.pinned && adapter != nullptr && send.data.size() >= RemoteMemory::kWorthPinning &&
      adapter->PathTo(send.peer) == RemoteMemory::Path::kOpen) {
    send.pinned = adapter->Register(send.data.Span(), RemoteMemory::Access::kPeersRead);
  }
  return send.pinned != nullptr;
}

bool Sender::TransmitOffer(Send& send) {
  if (send.id == 0) {
    send.id = offered_.Insert(&send);
    ++StateOf(send.peer).offers;
  }
  const ConstBuffer& data = send.data;
  const size_t payload =
      data.size() <= eager_limit_ && !StateOf(send.peer).throttled ? data.size() : 0;
  const bool is_readable = data.is_contiguous() && (network_.IsNear(send.peer) || TryToPin(send));
  const wire::Offer offer{send.envelope, data.size(),
                          is_readable ? AddressOf(data.Span().data()) : 0, send.id,
                          send.pinned ? send.pinned->remote_key : 0};
  return network_.endpoint(send.peer).TrySend(
      btl::tags::kOffer, sizeof offer + send.label.wire_size() + payload, [&](std::byte* to) {
        data.Pack(0, {send.label.Write(btl::WriteHeader(to, offer)), payload});
      });
}

bool Sender::HasHead(const Send& send) {
  const Peer& peer = StateOf(send.peer);
  if (send.pinned || !peer.takes_heads || peer.throttled || send.data.size() <= eager_limit_)
    return false;
  if (!network_.IsNear(send.peer)) return true;
  return !kChecked && send.peer != network_.node().rank() && !send.data.is_contiguous();
}

// As much as the transport takes now, since it must come before any other offer.
void Sender::TransmitHead(Send& send) {
  send.moved = 0;
  send.to_move = HasHead(send) ? std::min<Count>(send.data.size(), wire::kMaxHead) : 0;
  while (send.moved < send.to_move && TransmitData(send, btl::tags::kHead, {send.id})) {
  }
}

bool Sender::TransmitData(Send& send, btl::Tag tag, wire::Data header) {
  const size_t size = std::min(PieceOf(wire::kMaxPayload), send.to_move - send.moved);
  btl::Endpoint& endpoint = network_.endpoint(send.peer);
  if (send.data.is_contiguous()) {
    const ConstBytes rest = send.data.Span().first(send.to_move).subspan(send.moved);
    const size_t sent = endpoint.TrySendPieces(tag, BytesOf(header), rest, wire::kMaxPayload);
    send.moved += static_cast<Count>(sent);
    if (sent != 0) return true;
  }
  return endpoint.TrySend(tag, sizeof header + size, [&](std::byte* to) {
    send.data.Pack(send.moved, {btl::WriteHeader(to, header), size});
    send.moved += static_cast<Count>(size);
  });
}

void Sender::Enqueue(Send& send) {
  Peer& peer = StateOf(send.peer);
  const bool first = peer.waiting.empty();
  peer.waiting.PushBack(send.link);
  if (first) Advance(peer);
}

int Sender::Advance(Peer& peer) {
  int sent = 0;
  for (; !peer.waiting.empty(); ++sent) {
    Send& send = *peer.waiting.front();
    if (send.receive_id != 0) {
      if (!TransmitData(send, btl::tags::kData, {send.receive_id})) break;
      if (send.moved == send.to_move) Finish(send);
    } else if (send.synchronous || peer.throttled || send.data.size() > eager_limit_) {
      if (!TransmitOffer(send)) break;
      TransmitHead(send);
      send.link.Unlink();
    } else {
      if (!TransmitEager(peer, send.envelope, send.data, send.label)) break;
      Finish(send);
    }
  }
  peer.link.Unlink();
  if (!peer.waiting.empty()) {
    stalled_.PushBack(peer.link);
    network_.RetryLater(*this);
  }
  return sent;
}

void Sender::Finish(Send& send) {
  send.link.Unlink();
  send.pinned.reset();
  if (send.id != 0) {
    offered_.Erase(std::exchange(send.id, 0));
    --StateOf(send.peer).offers;
  }
  send.Finish();
}

Send& Sender::Lookup(int source, uint32_t id) const {
  Send* send = offered_.Find(id);
  if (send == nullptr || send->peer != source || send->link.is_linked()) {
    Fail("rank ", source, " answered a message that was not offered to it");
  }
  return *send;
}

void Sender::OnFragment(int source, btl::Tag tag, ConstBytes fragment) {
  btl::Reader reader(fragment);
  if (tag == btl::tags::kThrottle) {
    StateOf(source).throttled = reader.Read<uint32_t>() != 0;
  } else if (tag == btl::tags::kDone) {
    const auto done = reader.Read<wire::Done>();
    Send& send = Lookup(source, done.send_id);
    send.peer_label.Read(reader);
    send.cancelled = done.was_cancelled != 0;

    Finish(send);
  } else {
    const auto clear = reader.Read<wire::ClearToSend>();
    Send& send = Lookup(source, clear.send_id);
    if (clear.size <= 0 || clear.size > send.data.size() || clear.receive_id == 0) {
      Fail("rank ", source, " asked for ", clear.size, " bytes of a message of ", send.data.size());
    }
    send.peer_label.Read(reader);
    send.receive_id = clear.receive_id;
    StateOf(source).takes_heads = clear.takes_head != 0;
    if (clear.takes_head == 0) send.moved = 0;
    send.to_move = clear.size;
    if (send.moved < send.to_move) {
      Enqueue(send);
    } else {
      Finish(send);
    }
  }
}

int Sender::Retry() {
  int sent = 0;
  stalled_.ForEach([&](Peer& peer) { sent += Advance(peer); });
  return sent;
}

}  // namespace limpid::mpi::pml

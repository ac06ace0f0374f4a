#include "btl/sm/ring_transport.h"

#include <bit>

namespace limpid::btl::sm {

RingTransport::RingTransport(Node& node)
    : node_(node),
      slot_(node.slot(node.rank())),
      inbound_memory_(node.MapInboundRings()),
      outbound_(node.size()) {}

Lane& RingTransport::LaneTo(int peer) {
  Outbound& outbound = outbound_[node_.SeatOf(peer)];
  if (outbound.memory.data() == nullptr) Open(peer);
  return outbound.lane;
}

std::byte* RingTransport::Reserve(int peer, size_t size) {
  reserved_ = size;
  std::byte* record = LaneTo(peer).writer.Reserve(size);
  return record != nullptr ? record : OnFull(peer, outbound_[node_.SeatOf(peer)]);
}

std::byte* RingTransport::OnFull(int peer, Outbound& outbound) {
  Urge(peer, outbound);  // An urgent fragment may be waiting behind those that fill the ring.
  outbound.drops = IsGone(peer);
  if (!outbound.drops) return nullptr;
  if (dropped_.size() == 0) dropped_ = ByteArray(kMaxRecordSize);
  return dropped_.data();
}

void RingTransport::Commit(int peer, Tag tag, size_t size) {
  Outbound& outbound = outbound_[node_.SeatOf(peer)];
  if (outbound.drops) return;
  outbound.lane.Commit(tag, size, reserved_);
  if ((tag & kUrgent) != 0) Urge(peer, outbound);
}

void RingTransport::Urge(int peer, Outbound& outbound) {
  if (!std::exchange(outbound.is_urged, true)) urged_.push_back(peer);
}

void RingTransport::NoteUrgentAnswered(int peer) {
  if (std::exchange(outbound_[node_.SeatOf(peer)].is_urged, false) && urged_.back() == peer)
    urged_.pop_back();
}

void RingTransport::CallUrged() {
  for (const int peer : urged_) {
    Outbound& outbound = outbound_[node_.SeatOf(peer)];
    if (std::exchange(outbound.is_urged, false) && !outbound.lane.writer.is_drained())
      node_.WakeEvenOutsideLibrary(peer);
  }
  urged_.clear();
}

[[gnu::hot]] int RingTransport::Drain(Inbound& inbound, RecordSink& sink) {
  constexpr int kBatch = 32;  // So that one busy sender starves nobody.
  int count = 0;
  const auto take = [&](Tag tag, ConstBytes record) {
    if (count != 0) inbound.reader.PrefetchAhead();
    sink.OnRecord(inbound.sender, tag, record);
  };
  inbound.way_back->unanswered = 0;
  while (count < kBatch && inbound.reader.Read(take)) ++count;
  if (inbound.reader.TakeWakeRequest()) node_.WakeEvenOutsideLibrary(inbound.sender);
  return count;
}

void RingTransport::Open(int peer) {
  Outbound& outbound = outbound_[node_.SeatOf(peer)];
  outbound.memory = node_.MapRing(node_.rank(), peer);
  const auto habit =
      node_.is_oversubscribed() ? RingWriter::Habit::kStaySmall : RingWriter::Habit::kSpreadOut;
  outbound.lane = {RingWriter({outbound.memory.data(), outbound.memory.size()}, habit),
                   &node_.slot(peer).bell};
  const int seat = node_.SeatOf(node_.rank());
  node_.senders(peer)[seat / 64] |= uint64_t{1} << seat % 64;
  node_.slot(peer).has_new_sender = true;
}

void RingTransport::AdmitNewSenders() {
  slot_.has_new_sender = false;
  int first = 0;
  for (std::atomic<uint64_t>& word : node_.senders(node_.rank())) {
    for (uint64_t bits = word.exchange(0); bits != 0; bits &= bits - 1) {
      const int seat = first + std::countr_zero(bits);
      const Bytes memory(inbound_memory_.data() + seat * node_.ring_size(), node_.ring_size());
      inbound_.push_back({node_.RankIn(seat), RingReader(memory), &outbound_[seat].lane});
    }
    first += 64;
  }
}

}  // namespace limpid::btl::sm

#include "btl/sm/ring_transport.h"

#include <bit>

namespace limpid::btl::sm {

RingTransport::RingTransport(Node& node)
    : node_(node),
      post_(node.post(node.rank())),
      inbound_memory_(node.MapInboundRings()),
      outbound_(node.size()) {}

std::byte* RingTransport::Reserve(int peer, size_t size) {
  Outbound& outbound = outbound_[node_.SeatOf(peer)];
  if (outbound.memory.data() == nullptr) Open(peer);
  std::byte* record = outbound.writer.Reserve(size);
  return record != nullptr ? record : OnFull(peer, outbound);
}

std::byte* RingTransport::OnFull(int peer, Outbound& outbound) {
  // An urgent fragment may be waiting behind those that fill the ring.
  node_.WakeEvenOutsideLibrary(peer);
  outbound.drops = IsGone(peer);
  if (!outbound.drops) return nullptr;
  if (dropped_.size() == 0) dropped_ = ByteArray(kMaxRecordSize);
  return dropped_.data();
}

void RingTransport::Commit(int peer, Tag tag, size_t size) {
  Outbound& outbound = outbound_[node_.SeatOf(peer)];
  if (outbound.drops) return;
  outbound.writer.Commit(tag, size);
  if ((tag & kUrgent) != 0) {
    node_.WakeEvenOutsideLibrary(peer);
  } else {
    node_.Wake(peer);
  }
}

int RingTransport::Poll(RecordSink& sink) {
  constexpr int kBatch = 32;  // So that one busy sender starves nobody.
  if (post_.has_new_sender.load(std::memory_order_relaxed)) AdmitNewSenders();
  int total = 0;
  for (Inbound& inbound : inbound_) {
    const auto take = [&](Tag tag, ConstBytes record) {
      sink.OnRecord(inbound.sender, tag, record);
    };
    int count = 0;
    while (count < kBatch && inbound.reader.Read(take)) ++count;
    if (count != 0 && inbound.reader.TakeWakeRequest()) {
      node_.WakeEvenOutsideLibrary(inbound.sender);
    }
    total += count;
  }
  return total;
}

void RingTransport::Open(int peer) {
  Outbound& outbound = outbound_[node_.SeatOf(peer)];
  outbound.memory = node_.MapRing(node_.rank(), peer);
  outbound.writer = RingWriter({outbound.memory.data(), outbound.memory.size()});
  const int seat = node_.SeatOf(node_.rank());
  node_.senders(peer)[seat / 64] |= uint64_t{1} << seat % 64;
  node_.post(peer).has_new_sender = true;
}

void RingTransport::AdmitNewSenders() {
  post_.has_new_sender = false;
  int first = 0;
  for (std::atomic<uint64_t>& word : node_.senders(node_.rank())) {
    for (uint64_t bits = word.exchange(0); bits != 0; bits &= bits - 1) {
      const int seat = first + std::countr_zero(bits);
      const Bytes memory(inbound_memory_.data() + seat * node_.ring_size(), node_.ring_size());
      inbound_.push_back({node_.RankIn(seat), RingReader(memory)});
    }
    first += 64;
  }
}

}  // namespace limpid::btl::sm

#include "btl/sm/ring_transport.h"

#include <bit>

namespace limpid::btl::sm {

RingTransport::RingTransport(Node& node)
    : node_(node),
      post_(node.post(node.rank())),
      inbound_memory_(node.MapInboundRings()),
      outbound_(node.size()) {}

std::byte* RingTransport::Reserve(int peer, size_t size) {
  Outbound& outbound = outbound_[peer];
  if (outbound.memory.data() == nullptr) Open(peer);
  std::byte* record = outbound.writer.Reserve(size);
  // An urgent fragment may be waiting behind those that fill the ring.
  if (record == nullptr) node_.WakeEvenOutsideLibrary(peer);
  return record;
}

void RingTransport::Commit(int peer, Tag tag, size_t size) {
  outbound_[peer].writer.Commit(tag, size);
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
  Outbound& outbound = outbound_[peer];
  outbound.memory = node_.MapRing(node_.rank(), peer);
  outbound.writer = RingWriter({outbound.memory.data(), outbound.memory.size()});
  node_.senders(peer)[node_.rank() / 64] |= uint64_t{1} << node_.rank() % 64;
  node_.post(peer).has_new_sender = true;
}

void RingTransport::AdmitNewSenders() {
  post_.has_new_sender = false;
  int first = 0;
  for (std::atomic<uint64_t>& word : node_.senders(node_.rank())) {
    for (uint64_t bits = word.exchange(0); bits != 0; bits &= bits - 1) {
      const int sender = first + std::countr_zero(bits);
      const Bytes memory(inbound_memory_.data() + sender * node_.ring_size(), node_.ring_size());
      inbound_.push_back({sender, RingReader(memory)});
    }
    first += 64;
  }
}

}  // namespace limpid::btl::sm

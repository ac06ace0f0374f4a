#pragma once

#include <vector>

#include "btl/sm/lane.h"
#include "btl/sm/node.h"
#include "btl/transport.h"

namespace limpid::btl::sm {

// Carries records between the ranks of a host, on one ring for each ordered pair. A ring is
// mapped, touched and polled only after its first record.
class RingTransport final : public Transport {
 public:
  explicit RingTransport(Node& node);

  std::byte* Reserve(int peer, size_t size) override;
  void Commit(int peer, Tag tag, size_t size) override;
  int Poll(RecordSink& sink) override {
    if (slot_.has_new_sender.load(std::memory_order_relaxed)) AdmitNewSenders();
    int total = 0;
    for (Inbound& inbound : inbound_) {
      if (inbound.reader.has_record()) total += Drain(inbound, sink);
    }
    return total;
  }
  void NoteUrgentAnswered(int peer) override;
  bool IsGone(int peer) const override { return node_.slot(peer).is_gone; }

  Lane& LaneTo(int peer);

  // Wakes the helper threads of the peers that have not taken an urgent record by themselves. That
  // is dear, so it is put off until this rank has waited a little.
  void CallHelpers() {
    if (!urged_.empty()) CallUrged();
  }

 private:
  struct Outbound {
    Mapping memory;
    Lane lane;
    bool drops = false;
    bool is_urged = false;
  };

  struct Inbound {
    int sender;
    RingReader reader;
    Lane* way_back;
  };

  void Open(int peer);
  std::byte* OnFull(int peer, Outbound& outbound);
  void Urge(int peer, Outbound& outbound);
  void AdmitNewSenders();
  void CallUrged();
  int Drain(Inbound& inbound, RecordSink& sink);

  Node& node_;
  Node::RankSlot& slot_;
  Mapping inbound_memory_;
  std::vector<Outbound> outbound_;  // By seat.
  std::vector<int> urged_;
  size_t reserved_ = 0;
  ByteArray dropped_;
  std::vector<Inbound> inbound_;
};

}  // namespace limpid::btl::sm

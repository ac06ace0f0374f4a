#pragma once

#include <memory>

#include "base/slot_table.h"
#include "btl/network.h"
#include "mpi/pml/transfer.h"
#include "mpi/pml/wire.h"

namespace limpid::mpi::pml {

// The sending half of the point-to-point protocol. A send is done only once the transport has all
// of it, so a rank that then stays outside MPI holds nobody up.
class Sender final : btl::Listener {
 public:
  Sender(btl::Network& network, const Parameters& parameters);

  // Sends a small standard-mode message with no state at all, if it can leave now.
  [[gnu::always_inline]] bool TrySendEagerly(int peer, const Envelope& envelope,
                                             const ConstBuffer& data, const Label& label = {}) {
    const Peer& state = StateOf(peer);
    return data.size() <= eager_limit_ && state.waiting.empty() && !state.throttled &&
           TransmitEager(state, envelope, data, label);
  }

  void Start(Send& send);

  // The send will be done soon, or when it has been received.
  void Cancel(Send& send);

  // The peers that have yet to take a message which was offered to them.
  std::vector<int> PeersWithOffers() const;
  bool HasOfferFor(int peer) const {
    return peer < std::ssize(peers_) && peers_[peer] && peers_[peer]->offers != 0;
  }

 private:
  struct Peer {
    explicit Peer(btl::Endpoint& its_endpoint) : endpoint(its_endpoint) {}

    btl::Endpoint& endpoint;
    List<Send> waiting;  // For room in the transport, in order.
    int offers = 0;
    bool throttled = false;
    bool takes_heads = true;  // As it said of the last message.
    Link<Peer> link{this};
  };

  Peer& StateOf(int peer) {
    return peer < std::ssize(peers_) && peers_[peer] ? *peers_[peer] : AddPeer(peer);
  }
  [[gnu::cold]] Peer& AddPeer(int peer);
  [[gnu::always_inline]] static bool TransmitEager(const Peer& peer, const Envelope& envelope,
                                                   const ConstBuffer& data, const Label& label) {
    const auto size = static_cast<size_t>(data.size());
    return peer.endpoint.TrySend(btl::tags::kEager, sizeof envelope + label.wire_size() + size,
                                 [&](std::byte* to) __attribute__((always_inline)) {
                                   data.Pack(0,
                                             {label.Write(btl::WriteHeader(to, envelope)), size});
                                 });
  }
  bool TryToPin(Send& send);
  bool TransmitOffer(Send& send);
  bool HasHead(const Send& send);
  void TransmitHead(Send& send);
  bool TransmitData(Send& send, btl::Tag tag, wire::Data header);
  int Advance(Peer& peer);
  void Enqueue(Send& send);
  void Finish(Send& send);
  Send& Lookup(int source, uint32_t id) const;

  void OnFragment(int source, btl::Tag tag, ConstBytes fragment) override;
  int Retry() override;

  btl::Network& network_;
  const Count eager_limit_;
  std::vector<std::unique_ptr<Peer>> peers_;
  List<Peer> stalled_;
  SlotTable<Send> offered_;
};

}  // namespace limpid::mpi::pml

#pragma once

#include <memory>
#include <set>
#include <vector>

#include "base/slot_table.h"
#include "btl/network.h"
#include "mpi/pml/matcher.h"
#include "mpi/pml/transfer.h"

namespace limpid::mpi::pml {

class Sender;

// The receiving half of the point-to-point protocol. It always empties the transport, so that a
// flood cannot hide the message that a rank waits for; past a limit it throttles the senders.
class Receiver final : btl::Listener {
 public:
  Receiver(btl::Network& network, const Parameters& parameters, const Sender& sender);

  [[gnu::always_inline]] void Start(Receive& receive, Envelope pattern) {
    receive.pattern = pattern;
    receive.done = receive.cancelled = false;
    if (Message* message = Peek(pattern)) {
      Start(receive, *message);
    } else {
      matcher_.Post(receive, pattern);
    }
  }
  void Start(Receive& receive) { Start(receive, receive.pattern); }

  // Receives a message that Claim returned, whatever the receive's pattern.
  void Start(Receive& receive, std::unique_ptr<Message> message);

  // Takes effect at once, unless the receive has been matched.
  void Cancel(Receive& receive);

  Message* Peek(const Envelope& pattern) { return matcher_.FindMessage(pattern); }

  int64_t rdma_messages() const { return rdma_messages_; }
  const Matcher& matcher() const { return matcher_; }

  // Hides a message that Peek returned from all other receives.
  std::unique_ptr<Message> Claim(Message& message);

  // Told of each message as it comes, if it is set.
  class Witness {
   public:
    virtual void OnArrival(const Offer& offer, bool was_expected) = 0;

   protected:
    ~Witness() = default;
  };
  static inline Witness* witness = nullptr;

 private:
  class Reading;

  void OnFragment(int source, btl::Tag tag, ConstBytes fragment) override;
  void Start(Receive& receive, Message& message);
  void OnAnyFragment(int source, btl::Tag tag, ConstBytes fragment);
  void OnOffer(const Offer& offer);
  uint32_t& HeadTakerOf(int peer) {
    if (peer >= std::ssize(head_takers_)) head_takers_.resize(peer + 1);
    return head_takers_[peer];
  }
  void Keep(const Offer& offer);
  void OnData(uint64_t receive_id, ConstBytes data);
  void Accept(Receive& receive, const Offer& offer, bool was_expected);
  bool TryStartReading(Receive& receive, const Offer& offer);
  bool TryCopyFromSender(const Receive& receive, const Offer& offer);

  btl::Network& network_;
  const Sender& sender_;
  const size_t unexpected_limit_;
  Matcher matcher_;
  SlotTable<Receive> streaming_;
  std::vector<uint32_t> head_takers_;  // For a peer, the receive of its latest offer.
  std::set<int> throttled_;
  int64_t rdma_messages_ = 0;
};

}  // namespace limpid::mpi::pml

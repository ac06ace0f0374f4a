#pragma once

#include <memory>

#include "mpi/pml/transfer.h"

namespace limpid::mpi::pml {

// "from rank 1, tag 5".
std::string Describe(const Envelope& envelope);

// The posted receives and the unexpected messages of all communicators, matched in MPI's order.
class Matcher : Pinned {
 public:
  ~Matcher();

  void Post(Receive& receive);
  void Unpost(Receive& receive);

  // Removes and returns the earliest posted receive that matches, if any.
  Receive* TakeReceive(const Envelope& envelope);

  void Keep(const Offer& offer);
  Message* FindMessage(const Envelope& pattern) const { return unexpected_.First(pattern); }
  Message* FindMessage(int peer, uint32_t send_id) const;
  std::unique_ptr<Message> Take(Message& message);

  void ForEachMessage(FunctionRef<void(const Message&)> visit) const { arrivals_.ForEach(visit); }

  // The user's first few posted receives and unexpected messages, a line each.
  std::vector<std::string> DescribeQueues() const;

  size_t posted_receives() const { return posted_.size(); }
  size_t unexpected_messages() const { return unexpected_.size() / Message::kPatterns; }
  size_t unexpected_bytes() const { return unexpected_bytes_; }

 private:
  MatchTable<Receive> posted_;
  uint64_t last_sequence_ = 0;
  size_t posted_wildcards_ = 0;

  MatchTable<Message> unexpected_;
  List<Message> arrivals_;  // Owns them.
  size_t unexpected_bytes_ = 0;
};

}  // namespace limpid::mpi::pml

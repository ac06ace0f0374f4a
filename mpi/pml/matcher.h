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

  [[gnu::always_inline]] void Post(Receive& receive, Envelope pattern) {
    receive.sequence = ++last_sequence_;
    posted_.Insert(receive.entry, receive, pattern);
    if (KindOf(pattern) != kExact) ++posted_wildcards_;
  }
  void Unpost(Receive& receive);

  // Removes and returns the earliest posted receive that matches, if any.
  Receive* TakeReceive(const Envelope& envelope) {
    if (posted_wildcards_ != 0) return TakeAmongWildcards(envelope);
    Receive* receive = posted_.First(envelope);
    if (receive != nullptr) posted_.Erase(receive->entry);
    return receive;
  }

  void Keep(const Offer& offer);
  Message* FindMessage(Envelope pattern) {
    return arrivals_.empty() ? nullptr : SearchMessages(pattern);
  }
  Message* FindMessage(int peer, uint32_t send_id) const;
  std::unique_ptr<Message> Take(Message& message);

  void ForEachMessage(FunctionRef<void(const Message&)> visit) const { arrivals_.ForEach(visit); }

  // The user's first few posted receives, or unexpected messages, a line each.
  std::vector<std::string> DescribePosted() const;
  std::vector<std::string> DescribeUnexpected() const;

  size_t posted_receives() const { return posted_.size(); }
  size_t unexpected_messages() const { return message_count_; }
  size_t unexpected_bytes() const { return unexpected_bytes_; }

 private:
  // Of a pattern: a bit for each wildcard.
  static constexpr size_t kExact = 0;
  static size_t KindOf(const Envelope& pattern) {
    return (pattern.source == MPI_ANY_SOURCE ? 1 : 0) | (pattern.tag == MPI_ANY_TAG ? 2 : 0);
  }

  Receive* TakeAmongWildcards(Envelope envelope);
  Message* SearchMessages(Envelope pattern);
  void Index(Message& message, size_t kind);

  MatchTable<Receive> posted_;
  uint64_t last_sequence_ = 0;
  size_t posted_wildcards_ = 0;

  MatchTable<Message> unexpected_;
  List<Message> arrivals_;  // Owns them.
  size_t message_count_ = 0;
  size_t unexpected_bytes_ = 0;
  // Messages are indexed only under the kinds of pattern that have been searched for.
  std::array<bool, Message::kPatterns> is_indexed_{};
};

}  // namespace limpid::mpi::pml

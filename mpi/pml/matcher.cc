#include "mpi/pml/matcher.h"

namespace limpid::mpi::pml {
namespace {

std::array<Envelope, Message::kPatterns> PatternsMatching(const Envelope& e) {
  return {{e,
           {e.context, MPI_ANY_SOURCE, e.tag},
           {e.context, e.source, MPI_ANY_TAG},
           {e.context, MPI_ANY_SOURCE, MPI_ANY_TAG}}};
}

bool HasWildcard(const Envelope& pattern) {
  return pattern.source == MPI_ANY_SOURCE || pattern.tag == MPI_ANY_TAG;
}

size_t Cost(const Message& message) { return sizeof message + message.storage.size(); }

}  // namespace

std::string Describe(const Envelope& envelope) {
  return Cat(
      envelope.source == MPI_ANY_SOURCE ? "from any rank" : Cat("from rank ", envelope.source),
      ", ", envelope.tag == MPI_ANY_TAG ? "any tag" : Cat("tag ", envelope.tag));
}

Matcher::~Matcher() {
  arrivals_.ForEach([&](Message& message) { Take(message); });
}

void Matcher::Post(Receive& receive) {
  receive.sequence = ++last_sequence_;
  receive.entry.key = receive.pattern;
  receive.entry.item = &receive;
  posted_.Insert(receive.entry);
  if (HasWildcard(receive.pattern)) ++posted_wildcards_;
}

void Matcher::Unpost(Receive& receive) {
  posted_.Erase(receive.entry);
  if (HasWildcard(receive.pattern)) --posted_wildcards_;
}

Receive* Matcher::TakeReceive(const Envelope& envelope) {
  Receive* earliest = nullptr;
  if (posted_wildcards_ == 0) {
    earliest = posted_.First(envelope);
  } else {
    for (const Envelope& pattern : PatternsMatching(envelope)) {
      Receive* receive = posted_.First(pattern);
      if (receive != nullptr && (earliest == nullptr || receive->sequence < earliest->sequence)) {
        earliest = receive;
      }
    }
  }
  if (earliest != nullptr) Unpost(*earliest);
  return earliest;
}

void Matcher::Keep(const Offer& offer) {
  auto* message = new Message(offer);
  arrivals_.PushBack(message->arrival);
  const std::array<Envelope, Message::kPatterns> patterns = PatternsMatching(offer.envelope);
  for (size_t i = 0; i < patterns.size(); ++i) {
    message->entries[i].key = patterns[i];
    message->entries[i].item = message;
    unexpected_.Insert(message->entries[i]);
  }
  unexpected_bytes_ += Cost(*message);
}

Message* Matcher::FindMessage(int peer, uint32_t send_id) const {
  return arrivals_.Find([&](const Message& message) {
    return message.offer.peer == peer && message.offer.send_id == send_id;
  });
}

std::vector<std::string> Matcher::DescribeQueues() const {
  constexpr int kMostOfEach = 8;
  std::vector<std::string> lines;
  int count = 0;
  const auto add = [&](const char* what, const Envelope& envelope, Count size) {
    if (IsPointToPoint(envelope.context) && ++count <= kMostOfEach) {
      lines.push_back(Cat(what, " ", Describe(envelope), ", ", Plural(size, "byte")));
    }
  };
  const auto add_rest = [&] {
    if (count > kMostOfEach) lines.push_back(Cat("and ", count - kMostOfEach, " more"));
    count = 0;
  };
  posted_.ForEach([&](const Receive& receive) {
    add("posted receive", receive.pattern, receive.buffer.size());
  });
  add_rest();
  ForEachMessage([&](const Message& message) {
    add("unreceived message", message.offer.envelope, message.offer.size);
  });
  add_rest();
  return lines;
}

std::unique_ptr<Message> Matcher::Take(Message& message) {
  for (MatchEntry<Message>& entry : message.entries) unexpected_.Erase(entry);
  message.arrival.Unlink();
  unexpected_bytes_ -= Cost(message);
  return std::unique_ptr<Message>(&message);
}

}  // namespace limpid::mpi::pml

#include "mpi/pml/matcher.h"

namespace limpid::mpi::pml {
namespace {

Envelope PatternMatching(const Envelope& envelope, size_t kind) {
  return {envelope.context, (kind & 1) != 0 ? MPI_ANY_SOURCE : envelope.source,
          (kind & 2) != 0 ? MPI_ANY_TAG : envelope.tag};
}

size_t Cost(const Message& message) { return sizeof message + message.storage.size(); }

class QueueDescription {
 public:
  void Add(const char* what, const Envelope& envelope, Count size) {
    if (IsPointToPoint(envelope.context) && ++count_ <= kMostShown)
      lines_.push_back(Cat(what, " ", Describe(envelope), ", ", Plural(size, "byte")));
  }

  std::vector<std::string> Finish() {
    if (count_ > kMostShown) lines_.back() += Cat(", and ", count_ - kMostShown, " more");
    return std::move(lines_);
  }

 private:
  static constexpr int kMostShown = 8;

  int count_ = 0;
  std::vector<std::string> lines_;
};

}  // namespace

std::string Describe(const Envelope& envelope) {
  return Cat(
      envelope.source == MPI_ANY_SOURCE ? "from any rank" : Cat("from rank ", envelope.source),
      ", ", envelope.tag == MPI_ANY_TAG ? "any tag" : Cat("tag ", envelope.tag));
}

Matcher::~Matcher() {
  arrivals_.ForEach([&](Message& message) { Take(message); });
}

void Matcher::Unpost(Receive& receive) {
  posted_.Erase(receive.entry);
  if (KindOf(receive.pattern) != kExact) --posted_wildcards_;
}

Receive* Matcher::TakeAmongWildcards(Envelope envelope) {
  Receive* earliest = nullptr;
  for (size_t kind = 0; kind < Message::kPatterns; ++kind) {
    Receive* receive = posted_.First(PatternMatching(envelope, kind));
    if (receive != nullptr && (earliest == nullptr || receive->sequence < earliest->sequence)) {
      earliest = receive;
    }
  }
  if (earliest != nullptr) Unpost(*earliest);
  return earliest;
}

[[gnu::hot]] void Matcher::Index(Message& message, size_t kind) {
  unexpected_.Insert(message.entries[kind], message, PatternMatching(message.offer.envelope, kind));
}

[[gnu::hot]] void Matcher::Keep(const Offer& offer) {
  auto* message = new Message(offer);
  arrivals_.PushBack(message->arrival);
  for (size_t kind = 0; kind < Message::kPatterns; ++kind) {
    if (is_indexed_[kind]) Index(*message, kind);
  }
  ++message_count_;
  unexpected_bytes_ += Cost(*message);
}

[[gnu::hot]] Message* Matcher::SearchMessages(Envelope pattern) {
  if (const size_t kind = KindOf(pattern); !std::exchange(is_indexed_[kind], true))
    arrivals_.ForEach([&](Message& message) { Index(message, kind); });
  return unexpected_.First(pattern);
}

Message* Matcher::FindMessage(int peer, uint32_t send_id) const {
  return arrivals_.Find([&](const Message& message) {
    return message.offer.peer == peer && message.offer.send_id == send_id;
  });
}

std::vector<std::string> Matcher::DescribePosted() const {
  QueueDescription queue;
  posted_.ForEach([&](const Receive& receive) {
    queue.Add("posted receive", receive.pattern, receive.buffer.size());
  });
  return queue.Finish();
}

std::vector<std::string> Matcher::DescribeUnexpected() const {
  QueueDescription queue;
  ForEachMessage([&](const Message& message) {
    queue.Add("unreceived message", message.offer.envelope, message.offer.size);
  });
  return queue.Finish();
}

[[gnu::hot]] std::unique_ptr<Message> Matcher::Take(Message& message) {
  for (MatchEntry<Message>& entry : message.entries) {
    if (entry.link.is_linked()) unexpected_.Erase(entry);
  }
  --message_count_;
  message.arrival.Unlink();
  unexpected_bytes_ -= Cost(message);
  return std::unique_ptr<Message>(&message);
}

}  // namespace limpid::mpi::pml

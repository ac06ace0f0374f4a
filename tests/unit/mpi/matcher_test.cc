#include "mpi/pml/matcher.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <random>

namespace limpid::mpi::pml {
namespace {

Offer OfferOf(Envelope envelope, uint32_t id) { return {1, envelope, 0, id, 0, 0, {}, {}}; }

bool Matches(const Envelope& pattern, const Envelope& envelope) {
  return pattern.context == envelope.context &&
         (pattern.source == MPI_ANY_SOURCE || pattern.source == envelope.source) &&
         (pattern.tag == MPI_ANY_TAG || pattern.tag == envelope.tag);
}

struct Envelopes {
  int Below(int limit) { return static_cast<int>(random() % limit); }
  Envelope Exact() { return {Below(2) * kContextsEach, Below(3), Below(40)}; }
  Envelope Pattern() {
    Envelope pattern = Exact();
    if (Below(4) == 0) pattern.source = MPI_ANY_SOURCE;
    if (Below(8) == 0) pattern.tag = MPI_ANY_TAG;
    return pattern;
  }

  std::mt19937 random{7};
};

TEST(Matcher, AMessageGoesToTheEarliestReceiveThatFits) {
  Envelopes envelopes;
  std::deque<Receive> receives;
  Matcher matcher;
  std::vector<Receive*> posted;
  for (int i = 0; i < 5000; ++i) {
    if (envelopes.Below(2) == 0) {
      Receive& receive = receives.emplace_back();
      receive.pattern = envelopes.Pattern();
      matcher.Post(receive, receive.pattern);
      posted.push_back(&receive);
      continue;
    }
    const Envelope envelope = envelopes.Exact();
    const auto first = std::ranges::find_if(
        posted, [&](const Receive* receive) { return Matches(receive->pattern, envelope); });
    ASSERT_EQ(matcher.TakeReceive(envelope), first == posted.end() ? nullptr : *first) << i;
    if (first != posted.end()) posted.erase(first);
  }
  EXPECT_EQ(matcher.posted_receives(), posted.size());
  for (Receive* receive : posted) matcher.Unpost(*receive);
  EXPECT_EQ(matcher.TakeReceive(envelopes.Exact()), nullptr);
}

TEST(Matcher, AReceiveTakesTheEarliestMessageThatFits) {
  Envelopes envelopes;
  Matcher matcher;
  std::vector<Offer> kept;
  for (uint32_t id = 1; id < 5000; ++id) {
    if (envelopes.Below(2) == 0) {
      matcher.Keep(kept.emplace_back(OfferOf(envelopes.Exact(), id)));
      continue;
    }
    const Envelope pattern = envelopes.Pattern();
    const auto first = std::ranges::find_if(
        kept, [&](const Offer& offer) { return Matches(pattern, offer.envelope); });
    Message* found = matcher.FindMessage(pattern);
    ASSERT_EQ(found == nullptr, first == kept.end()) << id;
    if (found == nullptr) continue;
    ASSERT_EQ(matcher.Take(*found)->offer.send_id, first->send_id);
    kept.erase(first);
  }
  EXPECT_EQ(matcher.unexpected_messages(), kept.size());
}

TEST(Matcher, ItDescribesOnlyTheUsersFirstMessages) {
  Matcher matcher;
  matcher.Keep(OfferOf({1, 0, 0}, 1));  // A collective's.
  for (int tag = 0; tag < 11; ++tag) matcher.Keep(OfferOf({0, 2, tag}, 1));
  const std::vector<std::string> lines = matcher.DescribeUnexpected();
  ASSERT_EQ(lines.size(), 8U);
  EXPECT_EQ(lines.back(), "unreceived message from rank 2, tag 7, 0 bytes, and 3 more");
}

}  // namespace
}  // namespace limpid::mpi::pml

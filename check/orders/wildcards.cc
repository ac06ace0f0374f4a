// A wildcard could have had any message that fits it, if no earlier receive took that, and if its
// send does not depend on what the wildcard did get.

#include <algorithm>
#include <map>
#include <set>

#include "check/deadlock.h"
#include "check/label.h"
#include "check/orders/steering.h"
#include "check/per_runtime.h"
#include "check/rank_clock.h"
#include "diag/debug/reporter.h"
#include "mpi/comm/communicator.h"

namespace limpid::check::orders {
namespace {

using namespace mpi;

struct Wildcard {
  bool Fits(const pml::Envelope& message) const {
    return message.context == pattern.context &&
           (pattern.tag == MPI_ANY_TAG || message.tag == pattern.tag);
  }

  Choice choice;
  pml::Envelope pattern;
  bool is_steered;
  std::optional<Moment> matched = {};  // As soon as the program could know.
  std::set<int> told = {};
};

struct Posted {
  size_t earlier;  // Wildcards.
  bool is_wildcard;
};

struct Wildcards {
  explicit Wildcards(const Runtime& /*runtime*/) {}

  std::vector<Wildcard> all;
  std::map<const pml::Receive*, Posted> posted;
  std::set<const pml::Receive*> steered;
  std::map<pthread_t, Wildcard> probes;  // Of the current calls.
};

Wildcards& State() { return PerRuntime<Wildcards>::Get(); }

VectorClock ClockOf(const pml::Label& label) {
  VectorClock clock;
  clock.Merge(label->words);
  return clock;
}

void OnSeeking(events::Search& search) {
  if (!IsSteering()) return;
  Wildcards& state = State();
  const std::optional<Choice> choice =
      search.wanted.source == MPI_ANY_SOURCE ? PeekAtOwnChoice() : std::nullopt;
  if (search.receive != nullptr)
    state.posted.insert_or_assign(search.receive, Posted{state.all.size(), choice.has_value()});
  if (!choice) return;
  const int source = choice->Wanted();
  const Wildcard wildcard{*choice, search.wanted, source >= 0 && source < search.comm.peer_count()};
  if (wildcard.is_steered) search.source = source;
  if (search.receive == nullptr) {
    state.probes.insert_or_assign(pthread_self(), wildcard);
    return;
  }
  TakeOwnChoice();
  state.all.push_back(wildcard);
  if (wildcard.is_steered) state.steered.insert(search.receive);
}

// The message came later than the first `count` wildcards' own, or fell to a later call.
void OfferTo(size_t count, const pml::Envelope& message, const VectorClock& sent, bool is_seen) {
  for (Wildcard& wildcard : std::span(State().all).first(count)) {
    if (!wildcard.Fits(message)) continue;
    if (is_seen && !wildcard.matched) wildcard.matched = Tick();
    if ((!wildcard.matched || !wildcard.matched->IsKnownTo(sent)) &&
        wildcard.told.insert(message.source).second)
      wildcard.choice.TellPossible(message.source);
  }
}

void Settle(Wildcard& wildcard, int source, StackId stack, const VectorClock& past) {
  const Moment moment = wildcard.matched ? *wildcard.matched : Tick();
  wildcard.matched = moment;
  wildcard.told.insert(source);
  wildcard.choice.TellMade(source, stack, Cat("gets rank ", source, "'s message"), moment, past);
}

void OnDelivered(const events::Delivery& delivery) {
  const pml::Receive& receive = delivery.transfer;
  Wildcards& state = State();
  const auto entry = state.posted.extract(&receive);
  if (entry.empty()) return;
  const auto [earlier, is_wildcard] = entry.mapped();
  VectorClock past = ClockOf(receive.peer_label);
  OfferTo(earlier, receive.matched, past, true);
  if (!is_wildcard) return;
  past.Merge(receive.label->words);
  Settle(state.all[earlier], receive.matched.source, FactsOf(receive.label).stack, past);
}

void OnProbed(const pml::Offer& offer) {
  if (!IsSteering()) return;
  Wildcards& state = State();
  VectorClock past = ClockOf(offer.label);
  OfferTo(state.all.size(), offer.envelope, past, true);
  auto probe = state.probes.extract(pthread_self());
  if (probe.empty()) return;
  TakeOwnChoice();
  past.Merge(OwnClock().times());
  Settle(state.all.emplace_back(std::move(probe.mapped())), offer.envelope.source, CurrentStack(),
         past);
}

// A run that fails may never receive them.
void OfferUnreceived() {
  if (Runtime::instance == nullptr || !IsSteering()) return;
  runtime().receiver.matcher().ForEachMessage([](const pml::Message& message) {
    OfferTo(State().all.size(), message.offer.envelope, ClockOf(message.offer.label), false);
  });
}

void OnWait(WaitState& wait) {
  OfferUnreceived();
  wait.is_steered =
      wait.is_steered || !State().steered.empty() ||
      std::ranges::any_of(State().probes, [](const auto& each) { return each.second.is_steered; });
}

[[gnu::constructor]] void Subscribe() {
  if (!MaySteer()) return;
  events::seeking_message.Subscribe(OnSeeking);
  events::receive_unposted.Subscribe(
      [](const pml::Receive& receive) { State().steered.erase(&receive); });
  events::message_delivered.Subscribe(OnDelivered);
  events::message_probed.Subscribe(OnProbed);
  events::call_admitted.Subscribe([] {
    if (!State().probes.empty()) State().probes.erase(pthread_self());
  });
  events::leaving_job.Subscribe(OfferUnreceived);
  wait_publishing.Subscribe(OnWait);
}

}  // namespace
}  // namespace limpid::check::orders

// MPI_Waitany and MPI_Testany could have completed any of their active requests, unless that is a
// receive whose message depends on what they did complete.

#include "mpi/events/requests.h"

#include <map>
#include <vector>

#include "check/deadlock.h"
#include "check/orders/steering.h"
#include "check/per_runtime.h"
#include "check/rank_clock.h"
#include "diag/debug/reporter.h"
#include "mpi/events/messages.h"
#include "mpi/p2p/request.h"

namespace limpid::check::orders {
namespace {

using namespace mpi;

struct PassedOver {
  Choice choice;
  int index;
  Moment moment;
};

struct Requests {
  explicit Requests(const Runtime& /*runtime*/) {}

  std::map<const Request*, std::vector<PassedOver>> passed_over;
  VectorClock latest_message;  // Of the request that is being completed.
  bool is_steered = false;
};

Requests& State() { return PerRuntime<Requests>::Get(); }

const Request* Active(MPI_Request handle) {
  const Request* request = Find<Request>(handle);
  return request != nullptr && request->is_active() ? request : nullptr;
}

void OnChoosing(std::span<const MPI_Request> requests, int& only) {
  const std::optional<Choice> choice = IsSteering() ? PeekAtOwnChoice() : std::nullopt;
  const int index = choice ? choice->Wanted() : Choices::kAny;
  if (index < 0 || index >= std::ssize(requests) || Active(requests[index]) == nullptr) return;
  only = index;
  State().is_steered = true;
}

void OnChosen(std::span<const MPI_Request> requests, int index) {
  const std::optional<Choice> choice = IsSteering() ? PeekAtOwnChoice() : std::nullopt;
  if (!choice) return;
  TakeOwnChoice();
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): Tick changes the original.
  const VectorClock past = OwnClock();
  const Moment moment = Tick();
  choice->TellMade(index, CurrentStack(), Cat("completes request ", index), moment, past);
  for (int other = 0; other < std::ssize(requests); ++other) {
    if (const Request* request = other == index ? nullptr : Active(requests[other]))
      State().passed_over[request].push_back({*choice, other, moment});
  }
}

void Offer(const std::vector<PassedOver>& passes, const VectorClock& message) {
  for (const PassedOver& pass : passes) {
    if (!pass.moment.IsKnownTo(message)) pass.choice.TellPossible(pass.index);
  }
}

void OnCompleted(const Request& request) {
  if (!IsSteering()) return;
  const VectorClock message = std::exchange(State().latest_message, {});
  if (const auto passes = State().passed_over.extract(&request)) Offer(passes.mapped(), message);
}

// A run that fails may never complete them.
void OfferPending() {
  if (Runtime::instance == nullptr) return;
  for (const auto& [request, passes] : std::exchange(State().passed_over, {})) Offer(passes, {});
}

[[gnu::constructor]] void Subscribe() {
  if (!MaySteer()) return;
  events::choosing_request.Subscribe(OnChoosing);
  events::request_chosen.Subscribe(OnChosen);
  events::request_completed.Subscribe(OnCompleted);
  events::requests_awaited.Subscribe([](std::span<const MPI_Request>) {
    if (!IsSteering()) return;
    State().latest_message = {};
    State().is_steered = false;
  });
  events::request_completed.Subscribe([](const Request&) { State().is_steered = false; });
  events::message_delivered.Subscribe([](const events::Delivery& delivery) {
    if (IsSteering()) State().latest_message.Merge(delivery.transfer.peer_label->words);
  });
  events::aborting.Subscribe([](int, events::Obituary&) { OfferPending(); });
  wait_publishing.Subscribe(
      [](WaitState& wait) { wait.is_steered = wait.is_steered || State().is_steered; });
}

}  // namespace
}  // namespace limpid::check::orders

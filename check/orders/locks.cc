// A target queues the requests for its lock in the order of their arrival. A request could have
// come before any that it does not depend on; that matters if one of the two is exclusive.

#include <ranges>
#include <set>
#include <vector>

#include "check/deadlock.h"
#include "check/orders/steering.h"
#include "check/rank_clock.h"
#include "check/rma/origin.h"
#include "check/rma/target.h"
#include "osc/window.h"

namespace limpid::check::orders {
namespace {

struct Queued {
  Choice choice;
  int origin;
  osc::LockType type;
  Moment moment;
};

struct Queue {
  std::vector<Queued> so_far;
  std::set<int> held_back;
};

void OnRequesting(osc::Window& win, int target) {
  if (!IsSteering()) return;
  if (!win.exposure().applies_accesses) {
    NoteNotFollowed("of locks under the direct or RDMA engine");
    return;
  }
  Tick();
  rma::TellClock(win, target);
}

void OnRequest(const osc::events::Origin& origin, osc::LockType type, bool& is_held_back) {
  if (!IsSteering()) return;
  auto& [so_far, held_back] = origin.exposure.annex->Get<Queue>();
  const rma::TargetWindow& window = rma::TargetOf(origin.exposure);
  const std::optional<Choice> choice =
      ChoiceAt(static_cast<int>(window.serial), static_cast<int>(so_far.size()));
  const int wanted = choice ? choice->Wanted() : Choices::kAny;
  is_held_back = wanted != Choices::kAny && wanted != origin.process;
  if (is_held_back) {
    held_back.insert(origin.process);
    return;
  }
  held_back.erase(origin.process);
  if (!choice) return;

  const VectorClock& clock = rma::ClockOf(origin);

  for (const Queued& earlier : so_far | std::views::reverse) {
    if (earlier.moment.IsKnownTo(clock)) break;
    if (type == osc::LockType::kExclusive || earlier.type == osc::LockType::kExclusive)
      earlier.choice.TellPossible(origin.process);
  }
  const Moment moment{origin.process, clock[origin.process]};
  so_far.push_back({*choice, origin.process, type, moment});
  choice->TellMade(origin.process, window.created, Cat("grants its lock to rank ", origin.process),
                   moment, clock);
}

void OnWait(WaitState& wait) {
  rma::OpenWindows().ForEach([&](const rma::TargetWindow& window) {
    const Queue* queue = window.exposure.annex->Find<Queue>();
    wait.is_steered = wait.is_steered || (queue != nullptr && !queue->held_back.empty());
  });
}

[[gnu::constructor]] void Subscribe() {
  if (!MaySteer()) return;
  osc::events::lock_requesting.Subscribe(OnRequesting);
  osc::events::lock_requested.Subscribe(OnRequest);
  wait_publishing.Subscribe(OnWait);
}

}  // namespace
}  // namespace limpid::check::orders

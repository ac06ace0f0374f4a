// docs/architecture.md has this file as a table.

#include "check/happens_before.h"

#include "check/collective_run.h"
#include "check/per_runtime.h"
#include "check/rma/origin.h"
#include "check/rma/shared_clock.h"
#include "check/rma/target.h"
#include "osc/window.h"

namespace limpid::check {
namespace {

using namespace mpi;

struct Clock {
  explicit Clock(const Runtime& runtime) : rank(runtime.job.rank()) {}

  const int rank;
  VectorClock now;
};

const VectorClock& Release() {
  releasing();
  return OwnClock();
}

void Acquire(std::span<const VectorClock::Time> times) {
  PerRuntime<Clock>::Get().now.Merge(times);
}

// A send precedes the end of its receive, and a probe that sees it. The posting of a receive
// precedes the end of its synchronous send. Partitions, and the signals of MPI_Win_post and
// MPI_Win_complete, are such messages.
void OrderMessages() {
  events::sending.Subscribe(
      [](pml::Send& send, const ConstBuffer&) { send.label->words = Release().times(); });
  events::message_delivered.Subscribe(
      [](const events::Delivery& delivery) { Acquire(delivery.transfer.peer_label->words); });
  events::message_probed.Subscribe([](const pml::Offer& offer) { Acquire(offer.label->words); });
  events::receive_posting.Subscribe(
      [](pml::Receive& receive) { receive.label->words = Release().times(); });
  events::synchronous_send_ended.Subscribe(
      [](const pml::Send& send) { Acquire(send.peer_label->words); });
}

// A rank's start precedes the end on those that get its data. One that only relays adds nothing of
// its own, or takes nothing. Fences are barriers.
void OrderCollectives() {
  events::run_starting.Subscribe([](Schedule& schedule) {
    RunOf(schedule).carried = schedule.gives_order() ? Release() : VectorClock();
  });
  events::run_sending.Subscribe([](Schedule& schedule, pml::Send& send, const ConstBuffer&) {
    send.label->words = RunOf(schedule).carried.times();
  });
  events::run_received.Subscribe([](Schedule& schedule, const pml::Receive& receive) {
    RunOf(schedule).carried.Merge(receive.peer_label->words);
  });
  events::run_delivered.Subscribe([](Schedule& schedule, bool) {
    if (schedule.takes_order()) Acquire(RunOf(schedule).carried.times());
  });
}

// An unlock precedes the later locks on that target, unless both are shared.
void OrderLocks() {
  struct Unlocks {
    VectorClock all;
    VectorClock exclusive;
  };
  osc::events::lock_returned.Subscribe([](const osc::events::Origin& origin, osc::LockType type) {
    auto& unlocks = origin.exposure.annex->Get<Unlocks>();
    unlocks.all.Merge(rma::ClockOf(origin).times());
    if (type == osc::LockType::kExclusive) unlocks.exclusive.Merge(rma::ClockOf(origin).times());
  });
  osc::events::lock_granted.Subscribe([](const osc::events::Origin& origin, osc::LockType type) {
    const auto& unlocks = origin.exposure.annex->Get<Unlocks>();
    origin.send_note((type == osc::LockType::kShared ? unlocks.exclusive : unlocks.all).bytes());
  });
  osc::events::target_note_arrived.Subscribe(
      [](ConstBytes note) { Acquire(VectorClock::FromBytes(note).times()); });
}

// In a passive epoch, the target may poll for a write or an atomic, and so may a rank that fetches
// from it atomically.
void OrderPassiveAccesses() {
  rma::preparing_access.Subscribe([](const osc::Access& access) {
    rma::SharedClock::ReadThoseInEpoch(Acquire);
    if (access.annotation->mode != osc::Annotation::Mode::kActive) Release();
  });
  rma::access_takes_effect.Subscribe([](const rma::RemoteAccess& access) {
    const rma::Use& use = access.use;
    if (!use.is_passive()) return;
    if (use.is_write() || use.is_atomic()) Acquire(access.clock.times());
    if (use.is_atomic() && use.effect.fetches != 0) access.origin.send_note(Release().bytes());
  });
  rma::clock_wanted.Subscribe(
      [](const osc::events::Origin& origin) { origin.send_note(Release().bytes()); });
}

// Flags in a shared window order ranks unseen. So MPI_Win_sync or an unlock on one precedes the
// later ones, and the later accesses of ranks that have it locked.
void OrderSharedWindows() {
  osc::events::passive_step.Subscribe([](osc::Window& win) {
    Release();
    if (rma::SharedClock* shared = rma::SharedClock::Of(win)) {
      shared->Merge(OwnClock());
      Acquire(shared->Read().times());
    }
  });
}

[[gnu::constructor]] void Subscribe() {
  events::runtime_created.Subscribe(PerRuntime<Clock>::Create);
  OrderMessages();
  OrderCollectives();
  OrderLocks();
  OrderPassiveAccesses();
  OrderSharedWindows();
}

}  // namespace

const VectorClock& OwnClock() { return PerRuntime<Clock>::Get().now; }

VectorClock::Time Tick() {
  auto& [rank, now] = PerRuntime<Clock>::Get();
  now.Raise(rank, std::min(now[rank] + 1, VectorClock::kLatest));
  return now[rank];
}

}  // namespace limpid::check

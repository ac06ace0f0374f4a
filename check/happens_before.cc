// docs/architecture.md has this file as a table.

#include "check/happens_before.h"

#include "check/collective_run.h"
#include "check/rma/origin.h"
#include "check/rma/shared_clock.h"
#include "check/rma/target.h"
#include "memchecker/watching.h"
#include "mpi/runtime/runtime.h"
#include "osc/window.h"

namespace limpid::check {
namespace {

using namespace mpi;

const VectorClock& Release() {
  releasing();
  return OwnClock();
}

const VectorClock& ReleaseToMessage() {
  NoteMessageSent();
  return Release();
}

// Another job's clock counts its own ranks.
std::span<const VectorClock::Time> ClockFrom(int process, const pml::Label& label) {
  return process < runtime().job.size() ? label->words : std::span<const VectorClock::Time>();
}

// In the name of the whole rank, by whichever thread makes progress.
void AnswerWithClock(const osc::events::Origin& origin) {
  releasing();
  origin.send_note(ClockOfRank().bytes());
}

// A send precedes the end of its receive, and a probe that sees it. The posting of a receive
// precedes the end of its synchronous send. Partitions, and the signals of MPI_Win_post and
// MPI_Win_complete, are such messages.
void OrderMessages() {
  events::sending.Subscribe(
      [](pml::Send& send, const ConstBuffer&) { send.label->words = ReleaseToMessage().times(); });
  events::message_delivered.Subscribe([](const events::Delivery& delivery) {
    AcquireNews(ClockFrom(delivery.transfer.sender, delivery.transfer.peer_label));
  });
  events::message_probed.Subscribe(
      [](const pml::Offer& offer) { Acquire(ClockFrom(offer.peer, offer.label)); });
  events::receive_posting.Subscribe(
      [](pml::Receive& receive) { receive.label->words = Release().times(); });
  events::synchronous_send_ended.Subscribe(
      [](const pml::Send& send) { Acquire(ClockFrom(send.peer, send.peer_label)); });
}

// A rank's start precedes the end on those that get its data. One that only relays adds nothing of
// its own, or takes nothing. Fences are barriers.
void OrderCollectives() {
  events::run_starting.Subscribe([](Schedule& schedule) {
    RunOf(schedule).carried = schedule.gives_order() ? ReleaseToMessage() : VectorClock();
  });
  events::run_sending.Subscribe([](Schedule& schedule, pml::Send& send, const ConstBuffer&) {
    send.label->words = RunOf(schedule).carried.times();
  });
  events::run_received.Subscribe([](Schedule& schedule, const pml::Receive& receive) {
    RunOf(schedule).carried.Merge(ClockFrom(receive.sender, receive.peer_label));
  });
  events::run_delivered.Subscribe([](Schedule& schedule, bool) {
    if (schedule.takes_order()) AcquireNews(RunOf(schedule).carried.times());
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
      [](ConstBytes note) { AcquireFromTarget(VectorClock::FromBytes(note).times()); });
  osc::events::lock_acquired.Subscribe([](osc::Window&, int, osc::LockType) { JoinWindowCall(); });
}

// In a passive epoch, the target may poll for a write or an atomic, and so may a rank that fetches
// from it atomically. Under --races, the target follows only once it has loaded those bytes.
void OrderPassiveAccesses() {
  rma::preparing_access.Subscribe([](const osc::Access& access) {
    rma::SharedClock::ReadThoseInEpoch(Acquire);
    if (access.effect.fetches != 0) JoinWindowCall(access.annotation->has_request != 0);
    if (access.annotation->mode != osc::Annotation::Mode::kActive) Release();
  });
  rma::access_takes_effect.Subscribe([](const rma::RemoteAccess& access) {
    const rma::Use& use = access.use;
    if (!use.is_passive()) return;
    const bool is_watched = memchecker::Watching();
    if (!is_watched && (use.is_write() || use.is_atomic())) Acquire(access.clock.times());
    const bool polls_itself = is_watched && use.rank == runtime().job.rank();
    if ((use.is_atomic() || polls_itself) && use.effect.fetches != 0)
      AnswerWithClock(access.origin);
  });
  rma::clock_wanted.Subscribe(AnswerWithClock);
}

// Flags in a shared window order ranks unseen. So MPI_Win_sync or an unlock on one precedes the
// later ones, and the later accesses of ranks that have it locked. Under --races the flags are
// seen, unless RMA operations set them.
void OrderSharedWindows() {
  osc::events::passive_step.Subscribe([](osc::Window& win) {
    Release();
    if (rma::SharedClock* shared = rma::SharedClock::Of(win)) {
      shared->Merge(OwnClock());
      if (!memchecker::Watching() || shared->has_operations()) Acquire(shared->Read().times());
    }
  });
  osc::events::access_issuing.Subscribe([](osc::Window& win, osc::Access&) {
    rma::SharedClock* shared = rma::SharedClock::Of(win);
    if (shared == nullptr || !memchecker::Watching()) return;
    shared->has_operations() = true;
    shared->Merge(Release());
  });
}

[[gnu::constructor]] void Subscribe() {
  OrderMessages();
  OrderCollectives();
  OrderLocks();
  OrderPassiveAccesses();
  OrderSharedWindows();
}

}  // namespace

}  // namespace limpid::check

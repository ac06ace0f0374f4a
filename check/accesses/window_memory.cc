// A rank's own loads and stores must not race with remote accesses to its windows.

#include "check/accesses/suspects.h"
#include "check/happens_before.h"
#include "check/peer_stacks.h"
#include "check/pending_buffers.h"
#include "check/rma/races.h"
#include "check/rma/target.h"
#include "memchecker/watching.h"
#include "mpi/runtime/runtime.h"
#include "osc/window.h"

namespace limpid::check::accesses {
namespace {

using osc::Exposure;
using rma::Use;

// Once an origin has read a flag by a plain get, it may have been ordered by that.
bool has_been_read_racily = false;

// Accesses may arrive until the window is gone.
struct Watch : Pinned {
  explicit Watch(const Exposure& its_exposure) : exposure(its_exposure) {
    for (const auto& [start, size] : exposure.regions.all())
      watch::Ask(Request::kWatch, start, size);
  }
  ~Watch() {
    for (const auto& [start, size] : exposure.regions.all())
      watch::Ask(Request::kUnwatch, start, size);
  }

  const Exposure& exposure;
};

void OnDetach(osc::Window& win, Address base) {
  if (const osc::Regions::Region* region = win.exposure().regions.StartingAt(base))
    watch::Ask(Request::kUnwatch, base, region->size);
}

void OnCompleted(rma::Completion& completion) {
  if (const uintptr_t ending = std::exchange(completion.mark, 0))
    watch::Ask(Request::kCloseEnding, ending, completion.moment.index, completion.moment.time);
}

void OnAccess(const rma::RemoteAccess& access) {
  if (!rma::SearchesRaces(access.origin.exposure)) return;
  const Use& use = access.use;
  const std::vector<Bytes> ranges = access.Ranges();
  const auto if_so = [](bool holds, uint32_t trait) { return holds ? trait : 0; };
  const uint32_t traits =
      if_so(use.is_write(), Claim::kWrites) | if_so(use.is_atomic(), Claim::kAtomic) |
      if_so(ranges.size() > 1, Claim::kGaps) | if_so(use.is_passive(), Claim::kPassive) |
      if_so(use.is_passive() && (use.is_write() || use.is_atomic()), Claim::kSignals) |
      if_so(use.is_passive() && use.effect.fetches != 0, Claim::kObserves);
  rma::Completion& completion = *use.completed;
  if (completion.mark == 0) completion.mark = watch::Ask(Request::kOpenEnding);
  Declare(Request::kDeclare, {traits, use.rank, use.stack}, ranges, completion.mark, &access.clock);
  if (completion.moment.time != VectorClock::kNever) OnCompleted(completion);
}

std::string Where(Address address) {
  const rma::TargetWindow* window = rma::OpenWindows().Find([&](const rma::TargetWindow& one) {
    return address - one.exposure.base < one.exposure.memory().size();
  });
  return Cat(
      window == nullptr ? "address " + Hex(address) : Cat("byte ", address - window->exposure.base),
      " of rank ", mpi::runtime().job.rank(), "'s window");
}

Finding FindingOf(const Conflict& conflict) {
  const Access& access = conflict.access;
  const bool stores = access.Has(Access::kStore);
  const std::string what = access.Has(Access::kDeclared)
                               ? "the buffer of " + CallOf(StackOf(access))
                               : Cat(stores ? "a store" : "a load", " of the target's");
  return {stores ? Kind::kRmaStoreRace : Kind::kRmaLoadRace,
          Cat(what, " races with a remote access, at ", Where(conflict.address)),
          {StepOf(access), {"accessed", SiteOfPeer(conflict.claim.maker, conflict.claim.stack)}},
          DoubtAbout(conflict)};
}

void OnPassiveStore(const Conflict& conflict) {
  const Claim& claim = conflict.claim;
  if (!claim.Has(Claim::kWrites) && claim.Has(Claim::kAtomic)) return;  // The origin polls.
  has_been_read_racily = has_been_read_racily || !claim.Has(Claim::kWrites);
  Finding finding = FindingOf(conflict);
  if (finding.doubt.empty() && (has_been_read_racily || conflict.access.Has(Access::kAtomic) ||
                                (conflict.had_contact && !conflict.was_pending)))
    finding.doubt = kDoubtOfOutside;
  Report(finding);
}

void OnConflict(const Conflict& conflict) {
  const auto& access = conflict.access;
  // The remote write would show again as a change of that buffer.
  if (access.Has(Access::kDeclared) && !access.Has(Access::kStore))
    NoteThatStoreIsNamed(StackOf(access));
  if (!conflict.claim.Has(Claim::kPassive)) {
    Report(FindingOf(conflict));
  } else if (access.Has(Access::kStore)) {
    OnPassiveStore(conflict);
  } else if (!conflict.access_came_first && access.IsPoll(conflict.claim.Has(Claim::kAtomic))) {
    NotePoll(conflict);
  } else if (!HasPolled(access, conflict.address)) {
    Finding finding = FindingOf(conflict);
    if (finding.doubt.empty())
      finding.doubt =
          "In a passive epoch, the program may be content with the old or the new value.";
    Suspect(access, conflict.address, finding);
  }
}

[[gnu::constructor]] void Subscribe() {
  if (!memchecker::DetectOwnTool()) return;
  osc::events::exposure_opened.Subscribe(
      [](Exposure& exposure) { exposure.annex->Get<Watch>(exposure); });
  osc::events::memory_attached.Subscribe([](osc::Window& win, ConstBytes memory) {
    if (win.exposure().is_dynamic)
      watch::Ask(Request::kWatch, AddressOf(memory.data()), memory.size());
  });
  osc::events::memory_detaching.Subscribe(OnDetach);
  rma::access_entered.Subscribe(OnAccess);
  rma::accesses_completed.Subscribe(OnCompleted);
  met_remote_claim.Subscribe(OnConflict);
}

}  // namespace
}  // namespace limpid::check::accesses

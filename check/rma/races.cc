// Two uses of a byte race if one writes, unless one's completion happened before the other's issue.
// The history is by address, so two windows over one memory share it.

#include "check/rma/races.h"

#include "check/happens_before.h"
#include "check/per_runtime.h"
#include "check/rma/target_stores.h"
#include "diag/debug/reporter.h"
#include "osc/window.h"

namespace limpid::check::rma {
namespace {

struct History : AccessHistory {
  explicit History(const mpi::Runtime& runtime) : AccessHistory(runtime.job.rank()) {}
};

std::string DescribeEffect(const Use& use) {
  return Cat("elements of ", Plural(use.element_size, "byte"));
}

[[gnu::noinline]] void ReportRace(osc::Exposure& exposure, const Use& earlier, const Use& later,
                                  const VectorClock& clock, Address first_byte) {
  const std::string where = Cat(
      exposure.is_dynamic ? "address " + Hex(first_byte) : Cat("byte ", first_byte - exposure.base),
      " of rank ", mpi::runtime().job.rank(), "'s window");
  Finding finding{Kind::kRmaRace,
                  "two remote accesses race, at " + where,
                  {{"accessed", SiteOf(earlier)}, {"accessed", SiteOf(later)}}};
  if (earlier.is_store || later.is_store) {
    if (!IsSurelyOwnStore(exposure, first_byte)) return;
    finding.kind = Kind::kRmaStoreRace;
    finding.summary = "a store of the target's races with a remote access, at " + where;
    if (earlier.is_store) std::swap(finding.steps[0], finding.steps[1]);
    Finding::Step& store = finding.steps[1];
    store.role = "stored";
    // The helper thread has no stack of the user's.
    store.detail = store.site.stack != 0 ? "(before this call; --races names the store)"
                                         : "(since its last MPI call; --races names the store)";
  } else if (earlier.is_operand || later.is_operand) {
    finding.summary = "an origin buffer races with a remote write, at " + where;
    if (earlier.is_operand) std::swap(finding.steps[0], finding.steps[1]);
    finding.steps[1].role = "read";
  } else if (earlier.is_atomic() && later.is_atomic()) {
    finding.kind = Kind::kRmaAtomicMismatch;
    finding.summary = "concurrent accumulates do not go together, at " + where;
    finding.steps[0].detail = DescribeEffect(earlier);
    finding.steps[1].detail = DescribeEffect(later);
  }
  if (KnowsButForLanes(clock, earlier.completed->moment)) {
    finding.doubt = kDoubtOfThreads;
  } else if (!IsCertainRace(earlier, later)) {
    finding.doubt = kDoubtOfOutside;
  }
  Report(finding);
}

void OnAccess(const RemoteAccess& access) {
  osc::Exposure& exposure = access.origin.exposure;
  if (!SearchesRaces(exposure)) {
    NoteUnchecked(exposure.group.has_foreign_members()
                      ? "races in a window that spans jobs"
                      : Cat("races in a job of more than ", VectorClock::kMaxRanks, " ranks"),
                  TargetOf(exposure).created);
    return;
  }
  const Use& whole = access.use;
  const bool has_phase =
      whole.element_size != 1 && whole.effect.primitive < mpi::Primitive::kShortInt;
  for (const mpi::Blocks& blocks : access.places) {
    const auto record = [&](const mpi::Blocks& in_phase) {
      if (!has_phase || in_phase.address % whole.element_size == 0) {
        RecordUse(exposure, in_phase, whole, access.clock);
        return;
      }
      Use use = whole;
      use.phase = in_phase.address % use.element_size;
      RecordUse(exposure, in_phase, use, access.clock);
    };
    if (!has_phase || blocks.count == 1 || blocks.stride % whole.element_size == 0) {
      record(blocks);
    } else {
      blocks.ForEach([&](Bytes one) { record(mpi::Blocks::Of(one)); });
    }
  }
}

// For AccessHistory.
auto Reporter(osc::Exposure& exposure, const VectorClock& clock) {
  return [&](const Use& earlier, const Use& later, Address first_byte) {
    ReportRace(exposure, earlier, later, clock, first_byte);
  };
}

// Unless another window has some of it.
void Forget(const osc::Exposure& exposure, const osc::Regions::Region& region) {
  const auto shares_it = [&](const TargetWindow& other) {
    return &other.exposure != &exposure && other.exposure.regions.Overlap(region);
  };
  if (OpenWindows().Find(shares_it) == nullptr)
    PerRuntime<History>::Get().Forget(BytesAt(region.start, region.size));
}

void OnDetach(osc::Window& win, Address start) {
  if (const osc::Regions::Region* region = win.exposure().regions.StartingAt(start))
    Forget(win.exposure(), *region);
}

// Accesses may arrive until the window is gone.
struct Forgetter : Pinned {
  explicit Forgetter(const osc::Exposure& its_exposure) : exposure(its_exposure) {}
  ~Forgetter() {
    for (const osc::Regions::Region& region : exposure.regions.all()) Forget(exposure, region);
  }

  const osc::Exposure& exposure;
};

[[gnu::constructor]] void Subscribe() {
  mpi::events::runtime_created.Subscribe(PerRuntime<History>::Create);
  osc::events::exposure_opened.Subscribe(
      [](osc::Exposure& exposure) { exposure.annex->Get<Forgetter>(exposure); });
  osc::events::memory_detaching.Subscribe(OnDetach);
  access_entered.Subscribe(OnAccess);
}

}  // namespace

bool SearchesRaces(const osc::Exposure& exposure) {
  return !exposure.group.has_foreign_members() &&
         mpi::runtime().job.size() <= VectorClock::kMaxRanks;
}

void RecordStore(osc::Exposure& exposure, const Change& change, const Use& store) {
  const VectorClock& clock = OwnClock();
  PerRuntime<History>::Get().AddStore(change, store, clock, Reporter(exposure, clock));
}

void RecordUse(osc::Exposure& exposure, const mpi::Blocks& blocks, const Use& use,
               const VectorClock& clock) {
  constexpr size_t kMostMiB = 512;
  AccessHistory& history = PerRuntime<History>::Get();
  if (history.memory() > kMostMiB << 20) {
    history.ShrinkTo(kMostMiB << 19);
    NoteUnchecked(Cat("races with earlier accesses, after their history took ", kMostMiB, " MiB"),
                  TargetOf(exposure).created);
  }
  history.Add(blocks, use, clock, Reporter(exposure, clock));
}

}  // namespace limpid::check::rma

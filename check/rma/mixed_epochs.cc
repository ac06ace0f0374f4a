// A window must not be locked while a fence has exposed it.

#include "check/rma/target.h"
#include "diag/debug/reporter.h"
#include "osc/window.h"

namespace limpid::check::rma {
namespace {

// At the origin. Whether a fence opens an epoch shows only in what follows it.
struct SinceFence {
  StackId opening = 0;  // Unless it had MPI_MODE_NOSUCCEED.
  StackId locked_access = 0;
};

void OnFence(osc::Window& win, int assertions) {
  auto& since = win.exposure().annex->Get<SinceFence>();
  if (since.opening != 0 && since.locked_access != 0 && (assertions & MPI_MODE_NOPRECEDE) == 0) {
    Report({Kind::kLockInFence,
            "a lock epoch lies between two fences",
            {{"accessed", limpid::SiteOf(since.locked_access)},
             {"opened", limpid::SiteOf(since.opening)},
             {"closed", Here()}},
            "The fences may be meant only as barriers."});
  }
  since = {(assertions & MPI_MODE_NOSUCCEED) == 0 ? CurrentStack() : 0};
}

void OnIssuing(osc::Window& win, osc::Access& /*access*/) {
  auto* since = win.exposure().annex->Find<SinceFence>();
  if (since != nullptr && win.epochs.is_passive()) since->locked_access = CurrentStack();
}

// At the target: the latest of each sort, and the fences that its origin had called.
struct Arrived {
  struct One {
    uint32_t fences = 0;
    std::optional<Use> use;
  };
  One active;
  One passive;
};

void OnAccess(const RemoteAccess& access) {
  const uint32_t fences = access.annotation.fences;
  if (fences == 0 || TargetOf(access.origin.exposure).posts != 0) return;
  auto& [active, passive] = access.origin.exposure.annex->Get<Arrived>();
  Arrived::One& latest = access.use.is_passive() ? passive : active;
  if (latest.use && latest.fences == fences) return;
  latest = {fences, access.use};
  if (!active.use || !passive.use || active.fences != passive.fences) return;
  Report({Kind::kLockInFence,
          Cat("rank ", Here().rank, "'s window is accessed under a lock, within a fence epoch"),
          {{"accessed", SiteOf(*passive.use), "(under the lock)"},
           {"accessed", SiteOf(*active.use), "(in the fence epoch)"}}});
}

[[gnu::constructor]] void Subscribe() {
  osc::events::fence_entered.Subscribe(OnFence);
  osc::events::access_issuing.Subscribe(OnIssuing);
  access_entering.Subscribe(OnAccess);
}

}  // namespace
}  // namespace limpid::check::rma

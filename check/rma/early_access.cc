// The target must not touch what has arrived in an active epoch until it has closed that epoch.

#include "check/rma/target.h"
#include "check/rma/window_guards.h"
#include "diag/debug/reporter.h"
#include "memchecker/guard_description.h"
#include "memchecker/loan_registry.h"
#include "osc/window.h"

namespace limpid::check::rma {
namespace {

WindowGuards& GuardsOf(osc::Exposure& exposure) { return exposure.annex->Get<WindowGuards>(); }

void OnWrite(const RemoteAccess& access) {
  if (!memchecker::Tracking() || access.use.is_passive()) return;
  osc::Exposure& exposure = access.origin.exposure;
  const Finding::Step cause{"written", SiteOf(access.use)};
  const auto name = [&] {
    return Cat("range of a window written, in an open epoch, by rank ", access.use.rank, ",");
  };
  const std::vector<Bytes> ranges = access.Ranges();
  for (const Bytes range : ranges) {
    // The comparison at the end of that loan would be taken for the access.
    if (memchecker::Registration::FindReader(range) != nullptr) continue;
    if (GuardsOf(exposure).is_full()) {
      NoteUnchecked(Cat("early accesses to what has arrived in a window, past ",
                        WindowGuards::kMost, " pieces in an epoch"),
                    TargetOf(exposure).created);
      return;
    }
    const size_t run = ranges.size() > 1 ? range.size() : 0;
    GuardsOf(exposure).Guard(
        range, access.annotation.fences,
        memchecker::DescribeGuard(range, run, Kind::kRmaEarlyAccess, cause, name));
  }
}

[[gnu::constructor]] void Subscribe() {
  access_entering.Subscribe([](const RemoteAccess& access) {
    if (!memchecker::Tracking()) return;
    TargetOf(access.origin.exposure).ForEachSharer([&](const TargetWindow& window) {
      for (const Bytes range : access.Ranges()) GuardsOf(window.exposure).Release(range);
    });
  });
  write_applied.Subscribe(OnWrite);
  osc::events::fence_left.Subscribe(
      [](osc::Window& win) { GuardsOf(win.exposure()).ReleaseUpTo(win.epochs.fences() - 1); });
  osc::events::exposure_ended.Subscribe(
      [](osc::Window& win) { GuardsOf(win.exposure()).ReleaseUpTo(win.epochs.fences()); });
}

}  // namespace
}  // namespace limpid::check::rma

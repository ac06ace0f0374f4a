// A window's memory must live until the window is freed, or the memory detached.

#include "check/rma/window_lifetime.h"

#include <map>

#include "check/ended_lifetime.h"
#include "check/rma/target.h"
#include "check/rma/window_guards.h"
#include "osc/window.h"

namespace limpid::check::rma {
namespace {

using State = memchecker::Lifetime::State;

struct Watched {
  bool IsFine() const { return !is_gone && lifetime.Check() == State::kAlive; }

  memchecker::Lifetime lifetime;
  StackId exposed_by;
  bool is_gone = false;
};

std::map<Address, Watched>& WatchedIn(osc::Exposure& exposure) {
  return exposure.annex->Get<std::map<Address, Watched>>();
}

void ReportEnd(osc::Exposure& exposure, Watched& watched, Finding::Step noticed,
               const char* doubt) {
  if (std::exchange(watched.is_gone, true)) return;
  Finding finding{Kind::kWindowFreed,
                  "the memory of a window",
                  {{"exposed", limpid::SiteOf(watched.exposed_by)}, std::move(noticed)},
                  doubt};
  if (watched.lifetime.Check() == State::kFreed) {
    ReportFreed(watched.lifetime, std::move(finding));
  } else {
    finding.kind = Kind::kWindowOutOfScope;
    finding.summary += " went out of scope";
    Report(finding);
  }
  exposure.annex->Get<WindowGuards>().Forget();
}

void CheckAll(osc::Window& win, const char* doubt) {
  for (auto& [start, watched] : WatchedIn(win.exposure())) {
    if (!watched.IsFine()) ReportEnd(win.exposure(), watched, {"noticed", Here()}, doubt);
  }
}

void OnAccess(const RemoteAccess& access, bool& is_refused) {
  std::map<Address, Watched>& all = WatchedIn(access.origin.exposure);
  const auto check = [&](Bytes range) {
    const auto after = all.upper_bound(AddressOf(range.data()));
    if (after == all.begin() || std::prev(after)->second.IsFine()) return;
    ReportEnd(access.origin.exposure, std::prev(after)->second, {"accessed", SiteOf(access.use)},
              "");
    is_refused = true;
  };
  if (all.empty()) return;
  for (const mpi::Blocks& blocks : access.places)
    access.origin.exposure.is_dynamic ? blocks.ForEach(check) : check(blocks.Span());
}

[[gnu::constructor]] void Subscribe() {
  osc::events::memory_attached.Subscribe([](osc::Window& win, ConstBytes memory) {
    const Address start = AddressOf(memory.data());
    if (!memory.empty())
      WatchedIn(win.exposure())
          .insert_or_assign(start, Watched{memchecker::Lifetime(start), CurrentStack()});
  });
  osc::events::memory_detaching.Subscribe(
      [](osc::Window& win, Address start) { WatchedIn(win.exposure()).erase(start); });
  osc::events::fence_entered.Subscribe([](osc::Window& win, int) { CheckAll(win, ""); });
  osc::events::posting.Subscribe([](osc::Window& win, int) { CheckAll(win, ""); });
  osc::events::window_freeing.Subscribe(
      [](osc::Window& win) { CheckAll(win, "Nothing has used it since."); });
  access_seeks_entry.Subscribe(OnAccess);
}

}  // namespace

bool IsAlive(osc::Exposure& exposure) {
  return std::ranges::all_of(WatchedIn(exposure),
                             [](const auto& entry) { return entry.second.IsFine(); });
}

}  // namespace limpid::check::rma

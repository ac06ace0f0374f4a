#include "check/accesses/suspects.h"

#include <map>
#include <set>
#include <tuple>

#include "check/per_runtime.h"
#include "diag/debug/reporter.h"
#include "memchecker/watching.h"
#include "osc/events.h"

namespace limpid::check::accesses {
namespace {

struct Loads {
  explicit Loads(const mpi::Runtime& /*runtime*/) {}

  std::set<std::pair<uint32_t, uint32_t>> polls;  // Their sites.
  // An optimizer copies the first test of a loop. It has the same callers and address.
  std::set<std::pair<uint32_t, Address>> flags;
  std::map<std::string, std::tuple<Access, Address, Finding>> suspects;
};

void ReportSuspects() {
  for (const auto& [identity, suspect] : std::exchange(PerRuntime<Loads>::Get().suspects, {})) {
    const auto& [load, address, finding] = suspect;
    if (!HasPolled(load, address)) Report(finding);
  }
}

[[gnu::constructor]] void Subscribe() {
  mpi::events::runtime_created.Subscribe(PerRuntime<Loads>::Create);
  osc::events::window_freeing.Subscribe([](osc::Window&) { ReportSuspects(); });
  mpi::events::library_stopping.Subscribe(ReportSuspects);
  mpi::events::aborting.Subscribe([](int, mpi::events::Obituary&) {
    if (mpi::Runtime::instance != nullptr) ReportSuspects();
  });
}

}  // namespace

void NotePoll(const Conflict& conflict) {
  const watch::Site site = conflict.access.site;
  Loads& loads = PerRuntime<Loads>::Get();
  loads.polls.emplace(site.callers, site.instruction);
  loads.flags.emplace(site.callers, conflict.address);
}

bool HasPolled(const Access& load, Address address) {
  const Loads& loads = PerRuntime<Loads>::Get();
  return !load.Has(Access::kDeclared) &&
         (loads.polls.contains({load.site.callers, load.site.instruction}) ||
          (load.Has(Access::kTested) && loads.flags.contains({load.site.callers, address})));
}

void Suspect(const Access& load, Address address, const Finding& finding) {
  const std::string identity = finding.Identity();
  PerRuntime<Loads>::Get().suspects.try_emplace(identity, load, address, finding);
}

}  // namespace limpid::check::accesses

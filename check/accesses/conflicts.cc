#include "check/accesses/conflicts.h"

#include <map>

#include "check/happens_before.h"
#include "check/per_runtime.h"
#include "diag/debug/reporter.h"
#include "diag/stack_depot.h"
#include "memchecker/watching.h"

namespace limpid::check::accesses {
namespace {

struct Known {
  explicit Known(const mpi::Runtime& /*runtime*/) {}

  std::map<std::pair<uint32_t, uint32_t>, StackId> stacks;
  std::map<Address, StackDepot::FrameId> frames;
};

void NoteLimits() {
  if (!memchecker::Watching()) return;
  const uintptr_t limits = watch::Ask(Request::kTakeLimits);
  if ((limits & watch::kLanesWereShared) != 0) {
    NoteUnchecked(Cat("some races between threads or tasks, as more than ", LanesOfEachRank(),
                      " were unordered at once"));
  }
  if ((limits & watch::kHistoryWasDropped) != 0)
    NoteUnchecked("races with earlier loads and stores, after 512 MiB of memory were touched");
  if ((limits & watch::kTimeRanOut) != 0)
    NoteUnchecked("races with loads and stores, after 4,294,967,294 synchronizations");
}

[[gnu::constructor]] void Subscribe() {
  mpi::events::runtime_created.Subscribe(PerRuntime<Known>::Create);
  memchecker::conflicts_wait.Subscribe(TakeConflicts);
  mpi::events::library_stopping.Subscribe(NoteLimits);
}

}  // namespace

void TakeConflicts() {
  for (Conflict conflict{}; watch::Ask(Request::kNextConflict, AddressOf(&conflict)) != 0;) {
    if (conflict.peer.bytes != 0) {
      met_peer_access(conflict);
    } else if (conflict.claim.Has(Claim::kOwn)) {
      met_own_claim(conflict);
    } else {
      met_remote_claim(conflict);
    }
  }
}

void Declare(Request request, const Claim& claim, std::span<const Bytes> ranges, uintptr_t ending,
             const VectorClock* clock) {
  std::array<watch::Range, 64> batch;
  watch::Declaration declaration{claim, batch.data(), 0, nullptr, 0, ending};
  if (clock != nullptr) {
    declaration.clock = clock->times().data();
    declaration.clock_size = clock->times().size();
  }
  for (const Bytes& range : ranges) {
    batch[declaration.range_count++] = {AddressOf(range.data()), range.size()};
    if (declaration.range_count != batch.size() && &range != &ranges.back()) continue;
    watch::Ask(request, AddressOf(&declaration));
    declaration.range_count = 0;
  }
  TakeConflicts();
}

StackId StackOf(const Access& access) {
  if (access.Has(Access::kDeclared)) return access.site.callers;
  auto& [stacks, frames] = PerRuntime<Known>::Get();
  const auto [entry, is_new] = stacks.try_emplace({access.site.callers, access.site.instruction});
  if (!is_new) return entry->second;
  constexpr size_t kMostFrames = 1024;
  std::vector<Address> addresses(kMostFrames);
  addresses.resize(watch::Ask(Request::kReadFrames, AddressOf(&access.site),
                              AddressOf(addresses.data()), addresses.size()));
  std::vector<StackDepot::FrameId> ids;
  for (const Address address : addresses) {
    const auto [frame, is_new_frame] = frames.try_emplace(address);
    if (is_new_frame) frame->second = StackDepot::Get().Intern(CodeAddress::Of(address));
    ids.push_back(frame->second);
  }
  return entry->second = StackDepot::Get().Intern("", ids);
}

const char* RoleOf(const Access& access) {
  if (access.Has(Access::kDeclared)) return access.Has(Access::kStore) ? "written" : "read";
  return access.Has(Access::kStore) ? "stored" : "loaded";
}

Finding::Step StepOf(const Access& access) { return {RoleOf(access), SiteOf(StackOf(access))}; }

const char* DoubtAbout(const Conflict& conflict) {
  if (conflict.is_ordered_but_for_lanes) return kDoubtOfThreads;
  if (conflict.access.Has(Access::kVector) && conflict.claim.Has(Claim::kGaps))
    return "The load is of a whole vector, and may be meant for the gaps between the elements.";
  return "";
}

}  // namespace limpid::check::accesses

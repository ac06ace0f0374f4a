#include "osc/check/window_checker.h"

#include <sys/mman.h>

#include <algorithm>

#include "base/descriptor.h"
#include "memchecker/reporting.h"

namespace limpid::osc {
namespace {

using memchecker::Report;

// Comparing costs time in proportion to the window. Up to the first size it is compared at every
// release; up to the second, at its own active synchronization and where an access arrives.
constexpr size_t kAlwaysComparedSize = 4096;
constexpr size_t kLargestCopiedSize = 1 << 20;

std::string DescribeEffect(const Use& use) {
  if (!use.is_atomic()) return "";
  return Cat("elements of ", Plural(use.element_size, "byte"));
}

// A program may give a window's memory back too early, in ways that only Memcheck follows, or none.
bool IsMapped(ConstBytes range) {
  const Address start = AddressOf(range.data()) / PageSize() * PageSize();
  std::array<unsigned char, kLargestCopiedSize / 4096 + 2> pages;
  return mincore(PointerTo(start), AddressOf(range.data()) + range.size() - start, pages.data()) ==
             0 ||
         errno != ENOMEM;
}

}  // namespace

WindowChecker::WindowChecker(int own_rank, bool is_of_one_job, Bytes memory)
    : own_rank_(own_rank),
      searches_races_(is_of_one_job && checker_.has_clocks()),
      memory_(memory),
      copy_(memory.size() <= kLargestCopiedSize && searches_races_ ? memory.size() : 0) {
  memchecker::Peek(memory.first(copy_.size()), copy_.data());
  checker_.participants.PushBack(participant_link);
}

void WindowChecker::WatchLifetime(ConstBytes memory) {
  if (memory.empty()) return;
  const Address start = AddressOf(memory.data());
  watched_.insert_or_assign(
      start, Watched{start + memory.size(), memchecker::Lifetime(start), current_call});
}

void WindowChecker::StopWatching(Address start) { watched_.erase(start); }

bool WindowChecker::IsAlive(Watched& watched, Finding::Step noticed, Finding::Severity severity) {
  const memchecker::Lifetime::State state = watched.lifetime.Check();
  if (!watched.is_gone && state != memchecker::Lifetime::State::kAlive) {
    watched.is_gone = true;
    watched.lifetime.ReportEnd(
        state, "the memory of a window",
        {"window",
         "",
         {{"exposed", memchecker::SiteOf(watched.exposed_by)}, std::move(noticed)},
         "Window memory must live until MPI_Win_free or MPI_Win_detach has returned.",
         severity});
    arrivals_.Forget();
  }
  return !watched.is_gone;
}

void WindowChecker::CheckLifetimes(Finding::Severity severity) {
  for (auto& [start, watched] : watched_)
    IsAlive(watched, {"noticed", memchecker::Here()}, severity);
}

void WindowChecker::OnRelease() {
  if (memory_.size() <= kAlwaysComparedSize) {
    FindStores();
  } else {
    copy_is_stale_ = true;
  }
}

void WindowChecker::FindStores(Bytes range) {
  const auto has_ended = [](const auto& entry) {
    return entry.second.is_gone ||
           entry.second.lifetime.Check() != memchecker::Lifetime::State::kAlive;
  };
  if (copy_.size() == 0 || std::ranges::any_of(watched_, has_ended) || !IsMapped(range)) return;
  std::optional<Use> store;
  std::array<std::byte, 4096> now;
  for (size_t done = 0; done < range.size(); done += now.size()) {
    const Bytes part = range.subspan(done, std::min(now.size(), range.size() - done));
    const Bytes before = CopyOf(part);
    memchecker::Peek(part, now.data());
    if (std::memcmp(now.data(), before.data(), part.size()) == 0) continue;
    if (!store) {
      store = Use{
          .rank = own_rank_,
          .is_store = true,
          .noticed_in = current_call,
          .completed = std::make_shared<VectorClock::Time>(copy_is_stale_ ? 0 : checker_.Tick())};
    }
    for (size_t first = 0, end = 0; first < part.size(); first = end + 1) {
      for (end = first; end < part.size() && now[end] != before[end];) ++end;
      if (end != first) Record(part.subspan(first, end - first), *store, checker_.clock());
    }
    CopyBytes(before.data(), {now.data(), part.size()});
  }
  if (store && stored_since_fence_) stored_since_fence_ = true;
  if (range.size() == memory_.size()) copy_is_stale_ = false;
}

Site WindowChecker::SiteOf(const Use& use) const {
  return use.is_store ? memchecker::SiteOf(use.noticed_in)
                      : checker_.sites.Lookup(use.rank, use.site);
}

void WindowChecker::Record(ConstBytes range, const Use& use, const VectorClock& clock) {
  history_.Add(range, use, clock, [&](const Use& earlier, const Use& later, Address first_byte) {
    const std::string place = memory_.empty()
                                  ? Cat("address ", Hex(first_byte))
                                  : Cat("byte ", first_byte - AddressOf(memory_.data()));
    const std::string where = Cat(place, " of rank ", own_rank_, "'s window");
    if (earlier.is_store || later.is_store) {
      const Use& access = earlier.is_store ? later : earlier;
      Finding finding{"rma-store-race",
                      Cat("a store of the target's races with a remote access, at ", where),
                      {{"accessed", SiteOf(access)}},
                      "Separate the target's stores from remote accesses to the same bytes by "
                      "synchronization."};
      const Use& store = earlier.is_store ? earlier : later;
      if (store.noticed_in.return_address != nullptr) {
        finding.steps.push_back({"stored", SiteOf(store), "(before this call)"});
      } else {  // The helper thread found it.
        finding.steps.push_back({"stored", {own_rank_, "", {}}, "(since its last MPI call)"});
      }
      Report(finding);
    } else if (earlier.is_atomic() && later.is_atomic()) {
      Report({"rma-atomic-mismatch",
              Cat("concurrent accumulates do not go together, at ", where),
              {{"accessed", SiteOf(earlier), DescribeEffect(earlier)},
               {"accessed", SiteOf(later), DescribeEffect(later)}},
              "Concurrent accumulates must have the same type, alignment and operation, or use "
              "MPI_NO_OP."});
    } else {
      Report({"rma-race",
              Cat("two remote accesses race, at ", where),
              {{"accessed", SiteOf(earlier)}, {"accessed", SiteOf(later)}},
              "Complete the first by a flush, an unlock or a fence, and synchronize, before the "
              "second."});
    }
  });
}

void WindowChecker::CheckNoStore(int assertions) {
  if ((assertions & MPI_MODE_NOSTORE) != 0 && stored_since_fence_ == true) {
    Report({"false-assertion",
            "MPI_MODE_NOSTORE was given, but the window was stored to since the last fence",
            {{"asserted", memchecker::Here()}},
            "Leave the assertion out."});
  }
}

void WindowChecker::BeforeFence(int assertions) {
  CheckLifetimes(Finding::Severity::kError);
  FindStores();
  CheckNoStore(assertions);
  ++fences_;
  if ((assertions & MPI_MODE_NOPUT) != 0) no_put_promises_.push_back({fences_, current_call});
}

void WindowChecker::AfterFence() {
  arrivals_.ReleaseUpTo(fences_ - 1);
  std::erase_if(no_put_promises_, [&](const Promise& promise) { return promise.epoch < fences_; });
  copy_is_stale_ = false;  // The program has not run since the last comparison.
  stored_since_fence_ = false;
}

void WindowChecker::OnPost(int assertions) {
  CheckLifetimes(Finding::Severity::kError);
  FindStores();
  CheckNoStore(assertions);
  stored_since_fence_.reset();
  no_put_promises_.clear();
  if ((assertions & MPI_MODE_NOPUT) != 0) no_put_promises_.push_back({fences_, current_call});
}

void WindowChecker::AfterWait() {
  arrivals_.ReleaseUpTo(fences_);
  no_put_promises_.clear();
}

void WindowChecker::OnCompletion(int origin, bool of_fetches_only) {
  Origin& state = origins_[origin];
  for (const bool fetches : {true, false}) {
    if (!fetches && of_fetches_only) continue;
    if (const Completion completion = std::exchange(state.open[fetches], nullptr))
      *completion = state.clock[origin];
  }
}

void WindowChecker::CheckPromises(const Use& use, const Annotation& annotation) {
  for (const Promise& promise : no_put_promises_) {
    if (use.is_passive || !use.is_write() || promise.epoch != annotation.fences) continue;
    Report({"false-assertion",
            "MPI_MODE_NOPUT was given, but the window was written to",
            {{"asserted", memchecker::SiteOf(promise.site)}, {"accessed", SiteOf(use)}},
            "Leave the assertion out."});
  }
  if (annotation.mode == Annotation::Mode::kUnchecked && exclusive_holder_) {
    Report({"false-assertion",
            Cat("MPI_MODE_NOCHECK was given, but rank ", *exclusive_holder_,
                " holds an exclusive lock on rank ", own_rank_),
            {{"accessed", SiteOf(use)}},
            "Leave the assertion out of the call that locks."});
  }
}

bool WindowChecker::OnAccess(int origin, const Effect& effect, const Annotation& annotation,
                             const Buffer& memory, Count offset, Count size, ConstBytes operand,
                             FunctionRef<void()> apply) {
  Origin& state = origins_[origin];
  Completion& open = state.open[effect.fetches != 0];
  if (!open) open = std::make_shared<VectorClock::Time>(VectorClock::kNever);
  Use use{.rank = origin,
          .is_passive = annotation.mode != Annotation::Mode::kActive,
          .effect = effect,
          .site = annotation.site,
          .element_size = std::max<uint32_t>(1, annotation.element_size),
          .completed = open};
  if (annotation.has_request != 0 && effect.fetches != 0) {  // We will not hear of its end.
    use.completed = std::make_shared<VectorClock::Time>(
        std::min(state.clock[origin] + 1, VectorClock::kLatest));
  }
  std::vector<Bytes> ranges;
  memory.ForEachRange(offset, size, [&](Bytes range) { ranges.push_back(range); });
  for (const Bytes range : ranges) {
    const auto after = watched_.upper_bound(AddressOf(range.data()));
    if (after == watched_.begin()) continue;
    Watched& watched = std::prev(after)->second;
    const bool is_fine =
        !watched.is_gone && watched.lifetime.Check() == memchecker::Lifetime::State::kAlive;
    if (!is_fine && !IsAlive(watched, {"accessed", SiteOf(use)}, Finding::Severity::kError))
      return false;
  }
  CheckPromises(use, annotation);
  for (const Bytes range : ranges) {
    arrivals_.Release(range);
    FindStores(range);
    if (effect.primitive < mpi::Primitive::kShortInt)
      use.phase = AddressOf(range.data()) % use.element_size;
    if (searches_races_) Record(range, use, state.clock);
  }
  // The target, or a rank that fetches from it, may act on what it sees arrive.
  if (use.is_passive && (use.is_write() || use.is_atomic())) checker_.Acquire(state.clock);

  const auto note = [&](const char* kind, const std::string& summary, const char* role) {
    Report({kind, summary, {{role, SiteOf(use)}}, "", Finding::Severity::kNote});
  };
  if (memchecker::Tracking() && !operand.empty() && !memchecker::IsDefined(operand)) {
    memchecker::ClaimOrigin(operand);
    note(kNoteUpdated, "", "sent");
  }
  apply();
  if (!use.is_write()) return true;
  const bool guards = memchecker::Tracking() && !use.is_passive;
  const std::string name =
      guards ? Cat("range of a window written, in an open epoch, by rank ", origin, ",") : "";
  if (guards) note(kNoteGuarded, name, "written");
  for (const Bytes range : ranges) {
    if (copy_.size() != 0) memchecker::Peek(range, CopyOf(range).data());
    if (guards) arrivals_.Guard(range, annotation.fences, name);
  }
  return true;
}

const VectorClock& WindowChecker::OnGrant(int origin, LockType type) {
  if (type == LockType::kShared) return after_exclusive_unlocks_;
  exclusive_holder_ = origin;
  return after_unlocks_;
}

void WindowChecker::OnUnlock(int origin, LockType type) {
  after_unlocks_.Merge(origins_[origin].clock);
  if (type == LockType::kShared) return;
  after_exclusive_unlocks_.Merge(origins_[origin].clock);
  exclusive_holder_.reset();
}

}  // namespace limpid::osc

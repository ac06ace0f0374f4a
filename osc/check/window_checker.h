#pragma once

#include <map>
#include <optional>

#include "memchecker/lifetime.h"
#include "mpi/check/checker.h"
#include "osc/check/access_history.h"
#include "osc/check/arrivals.h"
#include "osc/target_lock.h"

namespace limpid::osc {

// The checks at the target of a window of the fragment engine. Debug build only.
//
// An access lasts from its issue to its completion, and two race unless one's completion happened
// before the other's issue. The target's own stores are found by comparing the window with a copy,
// whenever the target lets others learn what it has done.
class WindowChecker final : mpi::check::Participant {
 public:
  // `memory` is empty for a dynamic window.
  // Clocks count the ranks of one job, so a window that spans jobs has no search for races.
  WindowChecker(int own_rank, bool is_of_one_job, Bytes memory);

  // These are called from the window's own synchronizing calls...
  void WatchLifetime(ConstBytes memory);
  void StopWatching(Address start);
  void BeforeFence(int assertions);
  void AfterFence();
  void OnPost(int assertions);
  void FindStores() { FindStores(memory_); }
  void AfterWait();
  void CheckLifetimes(Finding::Severity severity);

  // ... or from progress. `origin` is a process.
  void OnClock(int origin, btl::Reader& reader) { origins_[origin].clock.Read(reader); }
  void OnCompletion(int origin, bool of_fetches_only);

  // Returns false if the memory is gone. Otherwise `apply` has run.
  bool OnAccess(int origin, const Effect& effect, const Annotation& annotation,
                const Buffer& memory, Count offset, Count size, ConstBytes operand,
                FunctionRef<void()> apply);

  // Returns what happened before the grant.
  const VectorClock& OnGrant(int origin, LockType type);
  void OnUnlock(int origin, LockType type);

 private:
  using Completion = std::shared_ptr<VectorClock::Time>;

  struct Origin {
    VectorClock clock;
    std::array<Completion, 2> open;  // By whether the accesses fetch.
  };

  struct Watched {
    Address end;
    memchecker::Lifetime lifetime;
    CallSite exposed_by;
    bool is_gone = false;
  };

  struct Promise {
    uint32_t epoch;
    CallSite site;
  };

  void OnRelease() override;
  void FindStores(Bytes range);
  void Record(ConstBytes range, const Use& use, const VectorClock& clock);
  void CheckPromises(const Use& use, const Annotation& annotation);
  void CheckNoStore(int assertions);
  bool IsAlive(Watched& watched, Finding::Step noticed, Finding::Severity severity);
  Site SiteOf(const Use& use) const;
  Bytes CopyOf(Bytes range) const {
    return copy_.bytes().subspan(range.data() - memory_.data(), range.size());
  }

  mpi::check::Checker& checker_ = mpi::check::Checker::Get();
  const int own_rank_;
  const bool searches_races_;
  const Bytes memory_;
  ByteArray copy_;              // Empty if the window is too large.
  bool copy_is_stale_ = false;  // Then a store that it shows may have been released already.
  std::optional<bool> stored_since_fence_;
  AccessHistory history_{own_rank_};
  WindowGuards arrivals_;
  std::map<int, Origin> origins_;
  std::map<Address, Watched> watched_;
  uint32_t fences_ = 0;
  std::vector<Promise> no_put_promises_;
  std::optional<int> exclusive_holder_;
  VectorClock after_unlocks_;
  VectorClock after_exclusive_unlocks_;
};

}  // namespace limpid::osc

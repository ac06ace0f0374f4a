#pragma once

#include "base/list.h"
#include "job/parameters.h"
#include "mpi/check/collective_matcher.h"
#include "mpi/check/label.h"
#include "mpi/check/site_book.h"

namespace limpid::mpi::check {

// Something of a higher layer that takes part in checking.
class Participant {
 public:
  // This rank is about to let another learn what it has done so far.
  virtual void OnRelease() {}

  virtual void DescribeLocks(WaitState& /*state*/) const {}
  // Adds the processes whose messages would let this rank act without returning from its wait.
  virtual void AddBackgroundPeers(std::vector<int>& /*peers*/) const {}

  Link<Participant> participant_link{this};

 protected:
  ~Participant() = default;
};

// The debug build's state for the checks that span ranks.
class Checker : Pinned {
 public:
  Checker(btl::Network& network, Job& job, const Parameters& parameters);

  static Checker& Get() { return *instance_; }

  // Whether standard sends and collectives are to be synchronous.
  bool synchronizes() const { return synchronizes_; }

  // Larger jobs have no clocks, and so no search for races.
  bool has_clocks() const { return job_.size() <= VectorClock::kMaxRanks; }
  const VectorClock& clock() const { return clock_; }
  VectorClock::Time Tick();

  // Before this rank's clock goes to another, and after another's has come.
  const VectorClock& Release();
  void Acquire(const VectorClock& clock) { clock_.Merge(clock); }

  // For synchronization that no clock travels with: takes all complete accesses as ordered.
  void AssumeSynchronized();

  // For a message to the process `peer`, from the current call.
  Label Stamp(int peer, const Signature& signature = {});

  // Lets the report of a later use say where the undefined bytes that just came are from.
  static void NoteUndefined(const Site& source, std::string detail = {});

  List<Participant> participants;
  List<Participant> background;  // Apart, so that Release does not visit them.
  SiteBook sites;
  CollectiveMatcher collectives;

 private:
  static inline Checker* instance_ = nullptr;

  const Job& job_;
  const bool synchronizes_;
  VectorClock clock_;
};

// Reports a send buffer that shares bytes with a receive buffer of the same call. Returns
// whether there is none.
bool RequireDisjoint(std::span<const ConstBuffer> inputs, std::span<const ConstBuffer> outputs);

}  // namespace limpid::mpi::check

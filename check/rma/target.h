#pragma once

#include <set>

#include "base/list.h"
#include "check/rma/access_history.h"
#include "diag/finding.h"
#include "osc/events.h"

// The target's half of the checks on windows. It turns what arrives, under whichever engine, into
// these events for the rules.
namespace limpid::check::rma {

struct RemoteAccess {
  std::vector<Bytes> Ranges() const;

  const osc::events::Origin& origin;
  const osc::Annotation& annotation;
  const Use& use;
  const VectorClock& clock;  // The origin's, when it began.
  std::span<const mpi::Blocks> places;
  ConstBytes operand;  // Empty unless this rank applies it.
};

// In this order. The first may refuse the access, by the flag; the last comes only if this rank has
// applied it, and it writes.
inline constinit Event<const RemoteAccess&, bool&> access_seeks_entry;
inline constinit Event<const RemoteAccess&> access_entering;
inline constinit Event<const RemoteAccess&> access_entered;
inline constinit Event<const RemoteAccess&> access_takes_effect;
inline constinit Event<const RemoteAccess&> write_applied;

inline constinit Event<Completion&> accesses_completed;

// The body of a Note::kConflict.
inline constinit Event<const osc::events::Origin&, ConstBytes> conflict_passed;

// An origin has fetched without this rank, and asks what may have preceded that.
inline constinit Event<const osc::events::Origin&> clock_wanted;

// What the rules share about a window at its target.
struct TargetWindow : Pinned {
  explicit TargetWindow(osc::Exposure& its_exposure);

  ~TargetWindow();

  // This window, and those that may have some of its memory.
  template <class Visitor>
  void ForEachSharer(const Visitor& visit) const {
    visit(*this);
    for (const TargetWindow* other : sharers) visit(*other);
  }

  // For Use::active_epoch.
  uint64_t EpochAfter(uint32_t fences) const;

  osc::Exposure& exposure;
  const uint64_t serial;
  const StackId created;

  uint32_t posts = 0;
  const Bytes memory = exposure.memory();
  std::set<TargetWindow*> sharers;
  Link<TargetWindow> link{this};
};

TargetWindow& TargetOf(osc::Exposure& exposure);
const List<TargetWindow>& OpenWindows();

// As it last told.
const VectorClock& ClockOf(const osc::events::Origin& origin);

Site SiteOf(const Use& use);

}  // namespace limpid::check::rma

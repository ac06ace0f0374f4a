#include "check/rma/access_history.h"

#include <algorithm>
#include <iterator>

namespace limpid::check::rma {
namespace {

bool HaveSameElements(const Use& a, const Use& b) {
  return a.effect.primitive == b.effect.primitive && a.element_size == b.element_size &&
         a.phase == b.phase;
}

bool AtomicsGoTogether(const Use& a, const Use& b) {
  // The standard's own locks mix compare-and-swap with other atomics.
  const auto goes_with_any = [](const Use& use) {
    return use.effect.op == mpi::OpCode::kNoOp || use.effect.kind == Effect::Kind::kCompareAndSwap;
  };
  return HaveSameElements(a, b) &&
         (a.rank == b.rank || a.effect.op == b.effect.op || goes_with_any(a) || goes_with_any(b));
}

// Programs poll on window memory in passive epochs, and so order what no clock shows.
bool MayBePolling(const Use& earlier, const Use& later, bool later_is_local) {
  if (earlier.is_store) return later.is_passive() && later.is_atomic() && !later.is_write();
  return later_is_local && earlier.is_passive() && (earlier.is_write() || earlier.is_atomic());
}

bool Race(const Use& earlier, const Use& later, const VectorClock& clock, int own_rank) {
  if (!earlier.is_write() && !later.is_write()) return false;
  if (earlier.completed->moment.IsKnownTo(clock)) return false;
  if (earlier.rank != later.rank && MayBePolling(earlier, later, later.rank == own_rank))
    return false;
  return !(earlier.is_atomic() && later.is_atomic() && AtomicsGoTogether(earlier, later));
}

bool Overwrites(const Use& use) { return use.is_write() && !use.is_atomic(); }

bool Supersedes(const Use& later, const Use& earlier) {
  return later.rank == earlier.rank && later.is_operand == earlier.is_operand &&
         later.effect.kind == earlier.effect.kind && later.effect.op == earlier.effect.op &&
         HaveSameElements(later, earlier);
}

}  // namespace

bool IsCertainRace(const Use& earlier, const Use& later) {
  // The target learns of a completion before anybody else can.
  if (earlier.completed->moment.time == VectorClock::kNever || earlier.rank == later.rank)
    return true;
  if (earlier.is_store || later.is_store) return earlier.active_epoch + later.active_epoch != 0;
  return earlier.active_epoch != 0 && earlier.active_epoch == later.active_epoch;
}

void AccessHistory::Forget(ConstBytes range) {
  uses_.Erase(AddressOf(range.data()), AddressOf(range.data()) + range.size());
  stores_.Forget(AddressOf(range.data()), AddressOf(range.data()) + range.size());
}

void AccessHistory::ShrinkTo(size_t memory) {
  uses_.KeepOnly([](const Uses& uses) {
    return std::ranges::any_of(uses.entries, [](const Uses::Entry& entry) {
      return entry.use.completed->moment.time == VectorClock::kNever;
    });
  });
  if (uses_.memory() > memory) uses_.KeepOnly([](const Uses&) { return false; });
}

void AccessHistory::Add(const mpi::Blocks& blocks, const Use& use, const VectorClock& clock,
                        RaceHandler on_race) {
  if (const mpi::Blocks ascending = blocks.Ascending();
      blocks.count == 1 || ascending.stride >= blocks.size) {
    AddApart(ascending, use, clock, on_race);
  } else {
    blocks.ForEach([&](Bytes one) { AddApart(mpi::Blocks::Of(one), use, clock, on_race); });
  }
}

void AccessHistory::AddApart(const mpi::Blocks& blocks, const Use& use, const VectorClock& clock,
                             RaceHandler on_race) {
  if (use.rank != own_rank_ && stores_.HasUnordered(blocks.Span(), clock))
    FindRacesWithStores(blocks, use, clock, on_race);
  bool has_searched = false;
  uses_.Update(blocks, [&](const Uses* before, Address from) {
    if (before != nullptr && !has_searched && MayRace(*before, use, clock)) {
      has_searched = true;
      blocks.ForEach([&](Bytes one) {
        const Address start = AddressOf(one.data());
        if (start + one.size() > from)
          FindRacesWithAccesses(
              std::max(start, from), start + one.size(), [](Address) { return true; }, use, clock,
              on_race);
      });
    }
    return After(before, use);
  });
}

const UseMap::Value& AccessHistory::After(const Uses* before, const Use& use) {
  if (Overwrites(use)) before = nullptr;
  Step& step = latest_step_;
  if (step.before.get() == before && step.entry.use.completed == use.completed &&
      step.entry.use == use && step.entry.stores_before == stores_.count())
    return step.after;
  const auto after = mpi::Make<Uses>();
  if (before != nullptr) {
    std::ranges::copy_if(before->entries, std::back_inserter(after->entries),
                         [&](const Uses::Entry& earlier) { return !Supersedes(use, earlier.use); });
  }
  step.entry = after->entries.emplace_back(Uses::Entry{use, stores_.count()});
  step.before = UseMap::Value(before);
  step.after = UseMap::Value(after.get());
  return step.after;
}

bool AccessHistory::MayRace(const Uses& earlier, const Use& use, const VectorClock& clock) const {
  return std::ranges::any_of(earlier.entries, [&](const Uses::Entry& entry) {
    return Race(entry.use, use, clock, own_rank_);
  });
}

void AccessHistory::FindRacesWithStores(const mpi::Blocks& blocks, const Use& use,
                                        const VectorClock& clock, RaceHandler on_race) const {
  const auto is_overwritten = [&](Address byte) {
    const Uses* uses = uses_.At(byte);
    return uses != nullptr && Overwrites(uses->entries.front().use) &&
           !stores_.HasChangedSince(byte, uses->entries.front().stores_before);
  };
  blocks.ForEach([&](Bytes one) {
    stores_.ForEachUnordered(one, clock, [&](const Use& store, Address byte) {
      if (!Race(store, use, clock, own_rank_)) return true;
      if (is_overwritten(byte)) return false;
      on_race(store, use, byte);
      return true;
    });
  });
}

void AccessHistory::FindRacesWithAccesses(Address start, Address end,
                                          FunctionRef<bool(Address)> is_used, const Use& use,
                                          const VectorClock& clock, RaceHandler on_race) const {
  const auto may_race = [&](const Uses& uses) { return MayRace(uses, use, clock); };
  uses_.ForEachRun(start, end, may_race, [&](const Uses& uses, Address from, Address to) {
    for (const auto& [earlier, stores_before] : uses.entries) {
      if (!Race(earlier, use, clock, own_rank_)) continue;
      Address byte = from;
      while (byte < to && (!is_used(byte) || stores_.HasChangedSince(byte, stores_before))) ++byte;
      if (byte < to) on_race(earlier, use, byte);
    }
  });
}

void AccessHistory::AddStore(const Change& change, const Use& store, const VectorClock& clock,
                             RaceHandler on_race) {
  FindRacesWithAccesses(
      change.start, change.end, [&](Address byte) { return change.Has(byte); }, store, clock,
      on_race);
  stores_.Add(change, store);
}

}  // namespace limpid::check::rma

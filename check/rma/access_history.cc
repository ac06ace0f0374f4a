#include "check/rma/access_history.h"

#include <algorithm>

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

bool Supersedes(const Use& later, const Use& earlier) {
  return later.rank == earlier.rank && later.is_operand == earlier.is_operand &&
         later.effect.kind == earlier.effect.kind && later.effect.op == earlier.effect.op &&
         HaveSameElements(later, earlier);
}

}  // namespace

AccessHistory::Segments::iterator AccessHistory::SplitAt(Address address) {
  const bool is_at_cursor = cursor_ != segments_.end() && cursor_->first == address;
  if (is_at_cursor) return cursor_;
  const auto next = segments_.lower_bound(address);
  if (next == segments_.begin()) return next;
  Segment& before = std::prev(next)->second;
  if (before.end <= address) return next;
  return segments_.emplace_hint(next, address,
                                Segment{std::exchange(before.end, address), before.uses});
}

bool IsCertainRace(const Use& earlier, const Use& later) {
  // The target learns of a completion before anybody else can.
  if (earlier.completed->moment.time == VectorClock::kNever || earlier.rank == later.rank)
    return true;
  if (earlier.is_store || later.is_store) return earlier.active_epoch + later.active_epoch != 0;
  return earlier.active_epoch != 0 && earlier.active_epoch == later.active_epoch;
}

void AccessHistory::Forget(ConstBytes range) {
  const auto last = SplitAt(AddressOf(range.data()) + range.size());
  cursor_ = segments_.erase(SplitAt(AddressOf(range.data())), last);
  stores_.Forget(AddressOf(range.data()), AddressOf(range.data()) + range.size());
}

void AccessHistory::ShrinkTo(size_t segments) {
  std::erase_if(segments_, [](const auto& segment) {
    return std::ranges::none_of(segment.second.uses, [](const Entry& entry) {
      return entry.use.completed->moment.time == VectorClock::kNever;
    });
  });
  if (segments_.size() > segments) segments_.clear();
  cursor_ = segments_.end();
}

void AccessHistory::Add(ConstBytes range, const Use& use, const VectorClock& clock,
                        RaceHandler on_race) {
  const Address start = AddressOf(range.data());
  const Address end = start + range.size();
  const auto first = SplitAt(start);
  const bool is_one = first != segments_.end() && first->first == start && first->second.end == end;
  const auto last = is_one ? std::next(first) : SplitAt(end);
  for (auto segment = first; segment != last; ++segment) {
    for (const auto& [earlier, stores_before] : segment->second.uses) {
      if (!Race(earlier, use, clock, own_rank_)) continue;
      Address byte = segment->first;
      while (byte < segment->second.end && stores_.HasChangedSince(byte, stores_before)) ++byte;
      if (byte < segment->second.end) on_race(earlier, use, byte);
    }
  }
  if (use.rank != own_rank_) {
    stores_.ForEachUnordered(start, end, clock, [&](const Use& store, Address byte) {
      if (Race(store, use, clock, own_rank_)) on_race(store, use, byte);
    });
  }
  const Entry entry{use, stores_.count()};
  if (use.is_write() && !use.is_atomic()) {
    stores_.Forget(start, end);
    if (is_one) first->second.uses.assign(1, entry);
    JoinAround(is_one ? first
                      : segments_.emplace_hint(segments_.erase(first, last), start,
                                               Segment{end, {entry}}));
    return;
  }
  Address next = start;
  for (auto segment = first; next < end; next = segment++->second.end) {
    if (segment == last || segment->first > next) {
      segment = segments_.emplace_hint(segment, next,
                                       Segment{segment == last ? end : segment->first, {}});
    }
    std::vector<Entry>& uses = segment->second.uses;
    std::erase_if(uses, [&](const Entry& earlier) { return Supersedes(use, earlier.use); });
    uses.push_back(entry);
  }
  JoinAround(std::prev(last));
}

void AccessHistory::JoinAround(Segments::iterator segment) {
  const auto try_join = [&](Segments::iterator before, Segments::iterator after) {
    if (before->second.end != after->first || before->second.uses != after->second.uses)
      return false;
    before->second.end = after->second.end;
    segments_.erase(after);
    return true;
  };
  cursor_ = std::next(segment);
  if (cursor_ != segments_.end() && try_join(segment, cursor_)) cursor_ = std::next(segment);
  if (segment != segments_.begin()) try_join(std::prev(segment), segment);
}

void AccessHistory::AddStore(const Change& change, const Use& store, const VectorClock& clock,
                             RaceHandler on_race) {
  auto segment = segments_.upper_bound(change.start);
  if (segment != segments_.begin()) --segment;
  for (; segment != segments_.end() && segment->first < change.end; ++segment) {
    const Address end = std::min(segment->second.end, change.end);
    for (const auto& [earlier, stores_before] : segment->second.uses) {
      if (!Race(earlier, store, clock, own_rank_)) continue;
      Address byte = std::max(segment->first, change.start);
      while (byte < end && (!change.Has(byte) || stores_.HasChangedSince(byte, stores_before)))
        ++byte;
      if (byte < end) on_race(earlier, store, byte);
    }
  }
  stores_.Add(change, store);
}

}  // namespace limpid::check::rma

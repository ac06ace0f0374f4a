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
  if (earlier.is_store && later.rank == earlier.rank) return false;
  if (earlier.rank != later.rank && MayBePolling(earlier, later, later.rank == own_rank))
    return false;
  return !(earlier.is_atomic() && later.is_atomic() && AtomicsGoTogether(earlier, later));
}

bool Supersedes(const Use& later, const Use& earlier) {
  return later.rank == earlier.rank && !earlier.is_store &&
         later.is_operand == earlier.is_operand && later.effect.kind == earlier.effect.kind &&
         later.effect.op == earlier.effect.op && HaveSameElements(later, earlier);
}

}  // namespace

AccessHistory::Segments::iterator AccessHistory::SplitAt(Address address) {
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
  segments_.erase(SplitAt(AddressOf(range.data())), last);
}

void AccessHistory::ShrinkTo(size_t segments) {
  std::erase_if(segments_, [](const auto& segment) {
    return std::ranges::none_of(segment.second.uses, [](const Use& use) {
      return use.completed->moment.time == VectorClock::kNever;
    });
  });
  if (segments_.size() > segments) segments_.clear();
}

void AccessHistory::Add(ConstBytes range, const Use& use, const VectorClock& clock,
                        RaceHandler on_race) {
  const Address start = AddressOf(range.data());
  const Address end = start + range.size();
  const auto first = SplitAt(start);
  const bool is_one = first != segments_.end() && first->first == start && first->second.end == end;
  const auto last = is_one ? std::next(first) : SplitAt(end);
  for (auto segment = first; segment != last; ++segment) {
    for (const Use& earlier : segment->second.uses) {
      if (Race(earlier, use, clock, own_rank_)) on_race(earlier, use, segment->first);
    }
  }
  if (use.is_write() && !use.is_atomic()) {
    if (is_one) first->second.uses.assign(1, use);
    JoinAround(
        is_one ? first
               : segments_.emplace_hint(segments_.erase(first, last), start, Segment{end, {use}}));
    return;
  }
  Address next = start;
  for (auto segment = first; next < end; next = segment++->second.end) {
    if (segment == last || segment->first > next) {
      segment = segments_.emplace_hint(segment, next,
                                       Segment{segment == last ? end : segment->first, {}});
    }
    std::vector<Use>& uses = segment->second.uses;
    std::erase_if(uses, [&](const Use& earlier) { return Supersedes(use, earlier); });
    uses.push_back(use);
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
  if (const auto after = std::next(segment); after != segments_.end()) try_join(segment, after);
  if (segment != segments_.begin()) try_join(std::prev(segment), segment);
}

bool AccessHistory::IsUniform(ConstBytes range) const {
  const Address start = AddressOf(range.data());
  const Address end = start + range.size();
  const auto after = segments_.lower_bound(end);
  if (after == segments_.begin()) return true;
  const auto& [first, last] = *std::prev(after);
  return last.end <= start || (first <= start && last.end >= end);
}

}  // namespace limpid::check::rma

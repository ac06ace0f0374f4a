#include "memchecker/watch/conflicts.h"

#include <algorithm>
#include <atomic>
#include <set>
#include <tuple>
#include <utility>

#include "memchecker/watch/core.h"
#include "memchecker/watch/pages.h"
#include "memchecker/watch/threads.h"

namespace limpid::watch {
namespace {

struct Signals : Clock {};

struct Contacts {
  bool HadSince(Time time) const { return is_lasting || (count != 0 && last >= time); }

  uint32_t count;
  Time last;
  bool is_lasting;
} contacts;

// Until the library takes them, equal ones count once.
struct Found {
  void Add(const Conflict& conflict) {
    const auto& [access, claim, peer, address, came_first, was_pending, ordered, contact] =
        conflict;
    if (keys.emplace(access.site.callers, access.site.instruction, access.traits, claim.maker,
                     claim.stack, peer.index, peer.site.callers, peer.site.instruction, came_first,
                     was_pending)
            .second)
      all.push_back(conflict);
  }

  std::vector<Conflict> all;
  size_t taken = 0;
  std::set<std::tuple<uint32_t, uint32_t, uint8_t, int, uint32_t, uint16_t, uint32_t, uint32_t,
                      bool, bool>>
      keys;
};

// Other processes use the history of shared memory too.
class PageLock {
 public:
  explicit PageLock(const Page& page) : word_(page.lock) {
    while (word_ != nullptr && std::atomic_ref(*word_).exchange(1, std::memory_order_acquire) != 0)
      __builtin_ia32_pause();
  }
  ~PageLock() {
    if (word_ != nullptr) std::atomic_ref(*word_).store(0, std::memory_order_release);
  }
  PageLock(const PageLock&) = delete;
  PageLock& operator=(const PageLock&) = delete;

 private:
  uint32_t* word_;
};

void Publish(SharedShadow& shared, Lane& lane) {
  lane.published_in = &shared;
  Time* entry = shared.clock;
  for (const Time time : lane.clock().times()) {
    const std::atomic_ref published(*entry++);
    for (Time known = published; known < time && !published.compare_exchange_weak(known, time);) {
    }
  }
}

[[gnu::noinline]] void MeetPieces(Page& page, uintptr_t start, uintptr_t end,
                                  const Access& access) {
  const auto& lanes = The<Lanes>();
  Lane& lane = *running->lane;
  const uint64_t lane_bit = uint64_t{1} << (lane.index() / lanes.stride);
  if ((page.lanes_past_pieces & lane_bit) != 0) return;
  bool is_past_all = true;
  bool is_signalled = false;
  page.DropPieces([&](const Piece& piece) {
    if (lane.clock().Knows(piece.ending->moment)) return !has_strands;
    is_past_all = false;
    const Claim& claim = piece.claim;
    if (!piece.Meets(start, end) || !(access.Has(Access::kStore) || claim.Has(Claim::kWrites)) ||
        (access.Has(Access::kDeclared) && claim.Has(Claim::kOwn) && piece.is_pending()))
      return false;
    The<Found>().Add({access,
                      claim,
                      {},
                      std::max(start, piece.start),
                      false,
                      piece.is_pending(),
                      lanes.KnowsButForLanes(lanes.Joined().times(), piece.ending->moment),
                      contacts.is_lasting || piece.contacts != contacts.count});
    if (!claim.Has(Claim::kSignals) || access.Has(Access::kStore)) return false;
    is_signalled = true;
    return access.IsPoll(claim.Has(Claim::kAtomic));  // The program has seen it end.
  });
  if (is_past_all) page.lanes_past_pieces |= lane_bit;
  if (is_signalled) lane.Acquire(Signalled().times());
}

// `earlier` is another lane's, and the running one has not heard of it.
[[gnu::noinline]] void MeetAccess(const Page& page, uintptr_t word, const Access& earlier,
                                  const Access& access) {
  const auto& lanes = The<Lanes>();
  Lane& lane = *running->lane;
  const bool reads_it = earlier.Has(Access::kStore) && !earlier.Has(Access::kDeclared) &&
                        (!access.Has(Access::kStore) || access.Has(Access::kAtomic));
  if (Lane* other = lanes.Find(earlier.index)) {
    if (reads_it) Learn(other->ReleaseStore(earlier.time).times());
  } else if (page.shared != nullptr) {
    const Moment moment{earlier.index, earlier.time};
    The<Found>().Add({access,
                      {},
                      earlier,
                      word + __builtin_ctz(earlier.bytes & access.bytes),
                      false,
                      false,
                      lanes.KnowsButForLanes(lanes.Joined().times(), moment),
                      contacts.HadSince(lane.last_news)});
    if (reads_it) lane.Acquire(page.shared->clock);
  }
}

[[gnu::always_inline]] inline void Remember(std::array<Access, 2>& pair, const Access& access,
                                            const Clock& clock) {
  for (Access& old : pair) {
    if (old.index == access.index || access.Has(Access::kStore) ||
        clock.Knows({old.index, old.time}))
      old.bytes &= ~access.bytes;
  }
  for (Access& old : pair) {
    if (old.site == access.site && old.time == access.time && old.index == access.index &&
        old.traits == access.traits) {
      old.bytes |= access.bytes;
      return;
    }
  }
  pair[pair[0].bytes != 0 && (pair[1].bytes == 0 || pair[1].time < pair[0].time) ? 1 : 0] = access;
}

[[gnu::always_inline]] inline void AccessWord(Page& page, uintptr_t word, uintptr_t start,
                                              uintptr_t end, Access access, bool is_kept) {
  Lane& lane = *running->lane;
  const bool stores = access.Has(Access::kStore);
  access.bytes = BytesInWord(word, start, end);
  WordHistory* const history = is_kept ? &page.HistoryOf(word) : nullptr;
  if (is_kept && !stores) {
    for (const Access& old : (*history)[0]) {
      if (old.site == access.site && (old.bytes & access.bytes) != 0 && old.index == access.index &&
          old.time > lane.last_news)
        access.traits |= Access::kRepeated;
    }
  }
  if (page.claimed[stores][word % kPageSize / kWordSize]) [[unlikely]]
    MeetPieces(page, std::max(start, word), std::min(end, word + kWordSize), access);
  if (!is_kept) return;
  if (has_strands || page.shared != nullptr) {
    const auto meet = [&](const std::array<Access, 2>& pair) {
      for (const Access& old : pair) {
        if ((old.bytes & access.bytes) != 0 && !lane.clock().Knows({old.index, old.time}))
          MeetAccess(page, word, old, access);
      }
    };
    meet((*history)[1]);
    if (stores && page.shared != nullptr) meet((*history)[0]);
  }
  access.time = stores ? lane.NowForStore() : lane.Now();
  Remember((*history)[stores], access, lane.clock());
}

[[gnu::always_inline]] inline void AccessPart(uintptr_t number, uintptr_t start, uintptr_t end,
                                              const Access& access) {
  const bool keeps_all = has_strands && !access.Has(Access::kDeclared);
  Page* page = FindPage(number);
  if (page == nullptr && keeps_all) page = &PageOf(number);
  if (page == nullptr || page->is_libcs) return;
  const PageLock lock(*page);
  for (uintptr_t word = start / kWordSize * kWordSize; word < end; word += kWordSize)
    AccessWord(*page, word, start, end, access, keeps_all || page->watchers != 0);
  if (page->shared == nullptr) return;
  Lane& lane = *running->lane;
  if (access.Has(Access::kStore)) {
    if (lane.published_in != page->shared) Publish(*page->shared, lane);

  } else if (access.Has(Access::kAtomic)) {  // Another may have come between the look and the deed.
    lane.Acquire(page->shared->clock);
  }
}

void SearchHistory(Page& page, uintptr_t start, uintptr_t end, const Claim& claim,
                   std::span<const Time> clock) {
  const auto& lanes = The<Lanes>();
  const PageLock lock(page);
  for (uintptr_t word = start / kWordSize * kWordSize; word < end; word += kWordSize) {
    for (const auto& pair : page.HistoryOf(word)) {
      for (const Access& old : pair) {
        const unsigned common = old.bytes & BytesInWord(word, start, end);
        if (common == 0 || (old.index < clock.size() && old.time <= clock[old.index]) ||
            !(old.Has(Access::kStore) || claim.Has(Claim::kWrites)) ||
            lanes.Find(old.index) == nullptr ||
            (old.Has(Access::kDeclared) && claim.Has(Claim::kOwn)))
          continue;
        The<Found>().Add({old,
                          claim,
                          {},
                          word + __builtin_ctz(common),
                          true,
                          false,
                          lanes.KnowsButForLanes(clock, {old.index, old.time}),
                          contacts.HadSince(old.time)});
      }
    }
  }
}

}  // namespace

void OnAccess(uintptr_t start, size_t size, Instruction instruction) {
  if (!running->is_watched()) return;
  Lane& lane = *running->lane;
  if (instruction.is_schedulers != 0 && !running->defers) {
    const auto& deferred = The<Deferred>();
    if (std::exchange(lane.deferrals_seen, deferred.count) != deferred.count)
      lane.Acquire(deferred.clock.times());
  }
  const Access access{0,
                      static_cast<uint16_t>(lane.index()),
                      instruction.traits,
                      0,
                      {running->calls.Callers(), instruction.number}};
  ForEachPart({start, size}, [&](uintptr_t number, uintptr_t from, uintptr_t to) {
    AccessPart(number, from, to, access);
  });
  // Whoever reads such a store must not learn what follows it. A time for each plain store would
  // keep those of a loop from merging.
  if (access.Has(Access::kStore) && (access.Has(Access::kAtomic) || instruction.is_schedulers != 0))
    lane.Release();
}

void DeclareAccess(const Declaration& declaration) {
  if (running->lane == nullptr) return;
  const uint8_t stores = declaration.claim.Has(Claim::kWrites) ? Access::kStore : 0;
  const Access access{0,
                      static_cast<uint16_t>(running->lane->index()),
                      static_cast<uint8_t>(Access::kDeclared | stores),
                      0,
                      {declaration.claim.stack, 0}};
  for (const Range range : std::span(declaration.ranges, declaration.range_count)) {
    ForEachPart(range, [&](uintptr_t number, uintptr_t from, uintptr_t to) {
      AccessPart(number, from, to, access);
    });
  }
}

void Declare(const Declaration& declaration) {
  const Claim& claim = declaration.claim;
  const bool is_own = claim.Has(Claim::kOwn);
  if (is_own && (running->lane == nullptr || (declaration.ending == 0 && !has_strands))) return;
  auto* ending = reinterpret_cast<Ending*>(declaration.ending);
  if (ending == nullptr) ending = new Ending{running->lane->Tick(), 1, {}};
  const std::span<const Time> clock = is_own ? running->lane->clock().times()
                                             : std::span(declaration.clock, declaration.clock_size);
  if (claim.Has(Claim::kSignals)) The<Signals>().Merge(clock);
  for (const Range range : std::span(declaration.ranges, declaration.range_count)) {
    ForEachPart(range, [&](uintptr_t number, uintptr_t start, uintptr_t end) {
      Page& page = PageOf(number);
      if (page.history != nullptr && (has_strands || !is_own))
        SearchHistory(page, start, end, claim, clock);
      if (claim.Has(Claim::kObserves)) {
        page.DropPieces([&](const Piece& old) {
          return old.claim.Has(Claim::kSignals) && old.Meets(start, end);
        });
      }
      page.AddPiece({start, end, claim, contacts.count, ending});
      if (is_own && (ending->own_pages.empty() || ending->own_pages.back() != number))
        ending->own_pages.push_back(number);
    });
  }
  if (declaration.ending == 0) CloseEnding(reinterpret_cast<uintptr_t>(ending), ending->moment);
}

void CloseEnding(uintptr_t handle, Moment moment) {
  auto* ending = reinterpret_cast<Ending*>(handle);
  ending->moment = moment;
  for (const uintptr_t number : std::exchange(ending->own_pages, {})) {
    Page* page = FindPage(number);
    if (page == nullptr || (has_strands && moment.time != 0)) continue;
    page->DropPieces([&](const Piece& piece) { return piece.ending == ending; });
    DropIfIdle(*page);
  }
  ending->Drop();
}

bool HasConflicts() { return !The<Found>().all.empty(); }

bool TakeConflict(Conflict& conflict) {
  auto& found = The<Found>();
  if (found.all.empty()) return false;
  conflict = found.all[found.taken++];
  if (found.taken == found.all.size()) found = {};
  return true;
}

const Clock& Signalled() { return The<Signals>(); }

void NoteContact(bool lasts) {
  contacts = {contacts.count + 1, The<Lanes>().counter, contacts.is_lasting || lasts};
  if (running->lane != nullptr) running->lane->Release();
}

}  // namespace limpid::watch
